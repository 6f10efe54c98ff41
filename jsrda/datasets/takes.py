"""Turn the take names that people write into ids that are unique in the dataset, and check them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from jsrda.datasets.listing import Listing
from jsrda.errors import InputError
from jsrda.records import Clip

# What a take's name may be counted within, from the widest scope to the narrowest.
SCOPES = ((), ("actor",), ("label",), ("actor", "label"))


def identify_takes(listing: Listing, source: Path, within: Sequence[str] = ()) -> None:
    """Prefix take names that start again for each actor or label; a clip whose take is "" gets its own.

    The scope is the widest in which no view has a take twice, and includes the columns `within`. So `1` is one
    take if every view has it once, and a second label for it is then a mistake, which `check_takes` reports.
    """
    named = [clip for clip in listing.clips if clip.take]
    scopes = [scope for scope in SCOPES if set(within) <= set(scope)]
    scope = next((scope for scope in scopes if _is_unique(named, scope)), scopes[-1])
    if inferred := [column for column in scope if column not in within]:
        columns = " and ".join(inferred)
        listing.notes.append(f"Take names repeat, so clips are one take only if they also share the {columns}")

    # Each fully described take, filed under every description that leaves some of it out.
    fitting: dict[tuple[str | None, ...], set[tuple[str, ...]]] = defaultdict(set)
    for clip in named:
        if None not in (values := tuple(getattr(clip, column) for column in scope)):
            for partial in product(*((value, None) for value in values)):
                fitting[clip.take, *partial].add(values)

    def identify(clip: Clip) -> str:
        if not clip.take:
            return clip.name
        values = tuple(getattr(clip, column) for column in scope)
        if None in values:  # an unlabelled clip joins the labelled take of the same name
            twins = sorted(fitting[clip.take, *values])
            if len(twins) > 1:
                first, second = ("/".join((*twin, clip.take)) for twin in twins[:2])
                raise InputError(
                    f"{source}: {clip.name} could belong to take {first} or {second}; give each take its own name"
                )
            values = twins[0] if twins else values
        return "/".join([*filter(None, values), clip.take])

    clips = [replace(clip, take=identify(clip)) for clip in listing.clips]
    actors = {clip.take: clip.actor for clip in clips if clip.actor}
    listing.clips = [clip if clip.actor else replace(clip, actor=actors.get(clip.take)) for clip in clips]


def _is_unique(clips: Sequence[Clip], scope: Sequence[str]) -> bool:
    return len({(clip.take, clip.view, *(getattr(clip, column) for column in scope)) for clip in clips}) == len(clips)


def check_takes(clips: Sequence[Clip], source: Path) -> None:
    """Refuse two clips for one take and view, and a take with two labels or two actors."""
    seen: dict[tuple[str, str], Clip] = {}
    for clip in clips:
        other = seen.setdefault((clip.take, clip.view), clip)
        if other is not clip:
            both = f"{other.name} and {clip.name}" if other.name != clip.name else f"{other.path} and {clip.path}"
            raise InputError(
                f"{source}: {both} are both take '{clip.take}' in view '{clip.view}'; a view has one clip of each take"
            )
    for column in ("label", "actor"):
        first: dict[str, Clip] = {}
        for clip in clips:
            if (value := getattr(clip, column)) is None:
                continue
            other = first.setdefault(clip.take, clip)
            if getattr(other, column) != value:
                raise InputError(
                    f"{source}: take '{clip.take}' has {column} '{getattr(other, column)}' in {other.name} and "
                    f"'{value}' in {clip.name}; correct one, or name no takes if the views were not filmed together"
                )
