"""What file names say of a clip's origin: who is in it, and which video it was cut from."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from jsrda.datasets.listing import Listing, without_suffix
from jsrda.records import Clip

# UCF101 and UCF50 (v_Archery_g08_c01), and UCF11 (v_biking_08_01). Their own splits treat a group number as an actor.
UCF = re.compile(r"(?P<video>v_.+_g?(?P<number>\d\d))_c?\d\d", re.IGNORECASE)
HMDB = re.compile(r"(?P<video_and_class>.+)_[fuhl]_[cn]m_np\d+_[a-z]{2}_(?:goo|med|bad)_\d+", re.IGNORECASE)
KINETICS = re.compile(r"(?P<video>[\w-]{11})_\d{6}_\d{6}")
SCENE_DETECT = re.compile(r"(?P<video>.+)-Scene-\d{3,}")
ACTORS = (
    re.compile(r"(?<![a-z])((?:actor|person|subject|subj|participant|user)[ _-]?\d+)", re.IGNORECASE),  # KTH
    re.compile(r"^S\d{3}C\d{3}(P\d{3})R\d{3}A\d{3}"),  # NTU RGB+D
    re.compile(r"^a\d+_(s\d+)_[et]\d+", re.IGNORECASE),  # MSR Action, UTD-MHAD
)


def identify_groups(listing: Listing) -> None:
    """Give clips that were cut from one video the same group."""
    listing.clips = [replace(clip, group=_source_video(clip)) for clip in listing.clips]
    if not (videos := {clip.group for clip in listing.clips} - {None}):
        return
    listing.notes.append(f"By their names, clips were cut from {len(videos):,} videos; random-split splits no video")
    sources = defaultdict(set)
    for clip in listing.clips:
        sources[clip.label].add(clip.group)
    alone = [label for label, groups in sources.items() if label and len(groups) == 1 and None not in groups]
    listing.note("Classes cut from one video, which random-split cannot both train and test on", alone)


def identify_actors(listing: Listing) -> None:
    """Where no actors are given, take them from the file names, if these name one for every take."""
    actors: dict[str, set[str | None]] = defaultdict(set)
    for clip in listing.clips:
        actors[clip.take].add(_actor(clip))
    names = set().union(*actors.values())
    is_given = any(clip.actor for clip in listing.clips)
    # A name that no two takes share only numbers the clips.
    if (
        is_given
        or not 1 < len(names) < len(actors)
        or None in names
        or any(len(found) > 1 for found in actors.values())
    ):
        return
    listing.clips = [replace(clip, actor=_actor(clip)) for clip in listing.clips]
    listing.note("Actors read from the file names", sorted(map(str, names)))


def _stem(clip: Clip) -> str:
    return without_suffix(Path(clip.path.name))


def _source_video(clip: Clip) -> str | None:
    stem = _stem(clip)
    if found := HMDB.fullmatch(stem):  # one film can show several classes
        label = re.sub(r"\W", "_", clip.label or "")
        return re.sub(rf"_(?:{label}|[^_]+)$", "", found["video_and_class"], flags=re.IGNORECASE)
    found = UCF.fullmatch(stem) or KINETICS.fullmatch(stem) or SCENE_DETECT.fullmatch(stem)
    return found["video"] if found else None


def _actor(clip: Clip) -> str | None:
    stem = _stem(clip)
    if found := UCF.fullmatch(stem):
        return f"g{found['number']}"
    return next((found[1].lower() for rule in ACTORS if (found := rule.search(stem))), None)
