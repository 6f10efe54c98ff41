"""The first config for a folder, as `jsrda init` writes it."""

import os
from pathlib import Path
from textwrap import shorten

import yaml

from jsrda.atomic import replacing
from jsrda.datasets import PUBLISHED, Dataset, DatasetSettings, guess_settings, load_dataset
from jsrda.errors import InputError
from jsrda.filenames import natural_key
from jsrda.protocols import ProtocolSettings, expand_tasks, split

# From the most telling to the least demanding.
LEAK_FREE = ("leave-one-actor-out", "random-split", "unpaired")


def write_starter(folder: Path, out: Path) -> tuple[str, bool]:
    """Returns what was found, and whether every view has labels to score against."""
    if out.exists():
        raise InputError(f"{out}: exists already; delete it, or choose another --out")
    settings = guess_settings(folder)
    dataset = load_dataset(settings)
    root = Path(settings.root or folder).absolute()
    section = settings.model_dump(mode="json", exclude_defaults=True)
    section = {"layout": settings.layout} | section | {"root": _as_seen_from(out.absolute().parent, root)}
    if settings.layout in PUBLISHED:
        text = "# The preset has the paper's settings; what you add here overrides them.\n"
        text += f"extends: {settings.layout}.yaml\n" + _yaml({"dataset": section})
    else:
        text = _yaml({"dataset": section}, flow=False) + _choices(dataset)
    with replacing(out) as partial:
        partial.write_text(text, encoding="utf-8")
    scorable = {clip.view for clip in dataset.clips} == {clip.view for clip in dataset.clips if clip.label}
    return _found(dataset, settings), scorable


def _found(dataset: Dataset, settings: DatasetSettings) -> str:
    """The layout is a guess, so show what it made of the names."""
    pattern = f", as {settings.pattern}" if settings.pattern else ""
    lines = [f"Found {len(dataset.clips):,} clips in the layout '{settings.layout}'{pattern}."]
    for heading, field in (("classes", "label"), ("views", "view"), ("actors", "actor")):
        names = sorted({name for clip in dataset.clips if (name := getattr(clip, field))}, key=natural_key)
        lines.append(f"  {heading}: {shorten(', '.join(names), 100) or 'unknown'}")
    return "\n".join(lines)


def _choices(dataset: Dataset) -> str:
    views = sorted({clip.view for clip in dataset.clips}, key=natural_key)
    labelled = [view for view in views if any(clip.view == view and clip.label for clip in dataset.clips)]
    if len(views) == 1:
        names = ["single"]
    elif labelled and labelled != views:
        names = [f"{'+'.join(labelled)}->{view}" for view in views if view not in labelled]
    else:
        names = ["cross-view"]
    tasks = expand_tasks(names, views)
    runnable = (p for p in LEAK_FREE if any(not split(dataset.clips, t, p, ProtocolSettings()).skipped for t in tasks))
    return (
        "trajectories: {camera: auto}  # auto, fixed or moving\n"
        "methods: [bridge, source-only]  # also jsrda, rews, jgsa, through-pairs, svm\n"
        f"# Leak-free: {', '.join(LEAK_FREE)}, unseen-action\n"
        + _yaml({"protocols": [next(runnable, LEAK_FREE[0])]})
        + "# cross-view, multi-view, single, or names such as a->b and a+b->c\n"
        + _yaml({"tasks": names})
        + "seed: 0\n"
    )


def _as_seen_from(folder: Path, root: Path) -> str:
    """Relative where the data lies under the config's folder, so that the two can move together."""
    root, folder = Path(os.path.normpath(root)), Path(os.path.normpath(folder))
    return (root.relative_to(folder) if root.is_relative_to(folder) else root).as_posix()


def _yaml(document: dict[str, object], flow: bool | None = None) -> str:
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=120)
