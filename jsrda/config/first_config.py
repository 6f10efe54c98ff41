"""The first config for a folder, as `jsrda init` writes it."""

import os
import re
from dataclasses import replace
from pathlib import Path
from textwrap import indent, shorten

import yaml

from jsrda.atomic import replacing
from jsrda.config.files import PRESETS, read_document
from jsrda.datasets import PUBLISHED, Dataset, DatasetSettings, guess_settings, load_dataset
from jsrda.errors import InputError
from jsrda.filenames import ARRAY_SOURCES, companion, natural_key
from jsrda.protocols import ProtocolSettings, expand_tasks, split

# From the most telling to the least demanding.
PROTOCOLS = ("leave-one-actor-out", "random-split", "unpaired")
FIXED_SPLIT = "fixed-split"
NAME_ACTORS = "If any do, name them as actors ({actor} in dataset.pattern, or an actor column) and leave one actor out."


def write_first_config(folder: Path, out: Path, source: str | None = None) -> tuple[str, bool]:
    """Returns what was found, and whether every view has labels to score against."""
    if out.exists():
        raise InputError(f"{out}: exists already; delete it, or choose another --out")
    try:
        settings = guess_settings(folder, [source] if source else ())
        dataset = load_dataset(_with_the_presets_classes(settings), [source] if source else ())
    except InputError as error:  # there is no config yet to set it in
        raise InputError(re.sub(r"`features: \[(\w+)\]`", r"`--features \1`", str(error))) from None
    dataset = replace(dataset, default_source=source or dataset.default_source)
    root = Path(settings.root or folder).absolute()
    section = settings.model_dump(mode="json", exclude_defaults=True, exclude={"rename"})
    section = {"layout": settings.layout} | section | {"root": _as_seen_from(out.absolute().parent, root)}
    if settings.layout in PUBLISHED:
        text = "# The preset has the paper's settings; what you add here overrides them.\n"
        text += f"extends: {settings.layout}.yaml\n" + _yaml({"dataset": section}) + _features(dataset)
        caution = ""
    else:
        protocol, tasks = _evaluation(dataset)
        caution = _caution(dataset, protocol)
        text = _yaml({"dataset": section}, flow=False) + _features(dataset)
        if dataset.default_source == "trajectories":
            text += "trajectories: {camera: auto}  # auto, fixed or moving\n"
        text += _choices(protocol, tasks, caution)
    with replacing(out) as partial:
        partial.write_text(text, encoding="utf-8")
    scorable = {clip.view for clip in dataset.clips} == {clip.view for clip in dataset.clips if clip.label}
    return f"{_found(dataset, settings)}\n{caution}".rstrip(), scorable


def _with_the_presets_classes(settings: DatasetSettings) -> DatasetSettings:
    if settings.layout not in PUBLISHED:
        return settings
    preset = read_document(PRESETS / f"{settings.layout}.yaml")["dataset"]
    return DatasetSettings.model_validate(settings.model_dump() | {"rename": preset.get("rename")})


def _found(dataset: Dataset, settings: DatasetSettings) -> str:
    """The layout is a guess, so show what it made of the names."""
    pattern = f", as {settings.pattern}" if settings.pattern else ""
    lines = [f"Found {len(dataset.clips):,} clips in the layout '{settings.layout}'{pattern}."]
    for heading, field in (("classes", "label"), ("views", "view"), ("actors", "actor")):
        names = sorted({name for clip in dataset.clips if (name := getattr(clip, field))}, key=natural_key)
        lines.append(f"  {heading}: {shorten(', '.join(names), 100) or 'unknown'}")
    if splits := sorted({name for clip in dataset.clips for name, _ in clip.splits}, key=natural_key):
        lines.append(f"  splits: {', '.join(splits)}")
    if dataset.features is None:
        lines.append(f"  features: {dataset.default_source}")
    return "\n".join(lines)


def _features(dataset: Dataset) -> str:
    """Never `network`, not even through a preset: it downloads weights, which is for the user to choose."""
    if dataset.features is not None:
        return ""
    source = dataset.default_source
    lines = [f"features: [{source}]"]
    if beside := [other for other in ARRAY_SOURCES if other != source and _every_clip_has(dataset, other)]:
        lines.insert(0, f"# Each clip also has a file of numbers beside it. To fuse those, add {' or '.join(beside)}.")
    if source == "trajectories":
        lines.insert(
            0, "# Add network to fuse a pretrained video model. It needs the extra of that name, and downloads weights."
        )
    return "\n".join([*lines, ""])


def _every_clip_has(dataset: Dataset, source: str) -> bool:
    """Whether each clip has a file for the source that the default source does not read."""
    try:
        files = {companion(clip.path, source): clip.path for clip in dataset.clips}
        if dataset.default_source in ARRAY_SOURCES:
            return all(file != companion(clip, dataset.default_source) for file, clip in files.items())
    except InputError:
        return False
    return all(file != clip for file, clip in files.items())


def _views(dataset: Dataset) -> list[str]:
    return sorted({clip.view for clip in dataset.clips}, key=natural_key)


def _tasks(dataset: Dataset) -> list[str]:
    views = _views(dataset)
    labelled = [view for view in views if any(clip.view == view and clip.label for clip in dataset.clips)]
    if len(views) == 1:
        return ["single"]
    if labelled and labelled != views:
        return [f"{'+'.join(labelled)}->{view}" for view in views if view not in labelled]
    return ["cross-view"]


def _evaluation(dataset: Dataset) -> tuple[str, list[str]]:
    """The first protocol that can run, and its tasks. Splits that the user made come first."""

    def can_run(protocol: str, task_names: list[str]) -> bool:
        expanded = expand_tasks(task_names, _views(dataset))
        return any(not split(dataset.clips, task, protocol, ProtocolSettings()).skipped for task in expanded)

    tasks = _tasks(dataset)
    choices = [(FIXED_SPLIT, tasks), (FIXED_SPLIT, ["single"]), *((protocol, tasks) for protocol in PROTOCOLS)]
    return next((choice for choice in choices if can_run(*choice)), (PROTOCOLS[0], tasks))


def _caution(dataset: Dataset, protocol: str) -> str:
    """What the protocol cannot keep apart. File names do not show that two clips have nothing in common."""
    if protocol in ("leave-one-actor-out", FIXED_SPLIT):
        return ""
    knows_videos = protocol == "random-split" and all(clip.group for clip in dataset.clips)
    shared = "a person" if knows_videos else "a person or a source video"
    return f"{protocol} scores too high if training and test clips share {shared}.\n{NAME_ACTORS}"


def _choices(protocol: str, tasks: list[str], caution: str) -> str:
    return (
        "methods: [bridge, source-only]  # also jsrda, rews, jgsa, through-pairs, svm\n"
        "# leave-one-actor-out and unseen-action test on new actors; random-split and unpaired do not\n"
        + indent(f"{caution}\n".lstrip(), "# ")
        + _yaml({"protocols": [protocol]})
        + "# cross-view, multi-view, single, or names such as a->b and a+b->c\n"
        + _yaml({"tasks": tasks})
        + "seed: 0\n"
    )


def _as_seen_from(folder: Path, root: Path) -> str:
    """Relative where the data lies under the config's folder, so that the two can move together."""
    root, folder = Path(os.path.normpath(root)), Path(os.path.normpath(folder))
    return (root.relative_to(folder) if root.is_relative_to(folder) else root).as_posix()


def _yaml(document: dict[str, object], flow: bool | None = None) -> str:
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=120)
