"""What a dataset holds and what is wrong with it, as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from jsrda.datasets.clips import Dataset
from jsrda.datasets.listing import examples
from jsrda.datasets.published import PUBLISHED, Published
from jsrda.datasets.selection import names_in
from jsrda.datasets.settings import DatasetSettings
from jsrda.records import Clip


def summarise(dataset: Dataset, settings: DatasetSettings) -> str:
    """Clips per class, actor and view; what is missing; and the differences from the paper's counts."""
    clips = dataset.clips
    counts = {"clips": len(clips), "takes": len({clip.take for clip in clips})}
    counts |= {key: len(names_in(clips, column)) for key, column in _COLUMNS}
    if dataset.features is not None:
        counts["dimensions"] = dataset.features.shape[1]
    amounts = ", ".join(_amount(count, plural) for plural, count in counts.items() if count)
    sections = [f"{dataset.name}: {amounts}", _table(clips, "label", "class")]
    if names_in(clips, "actor"):
        sections.append(_table(clips, "actor", "actor"))
    sections.append(_section("Gaps", list(_gaps(clips)) or ["None"]))
    if dataset.notes:
        sections.append(_section("Notes", dataset.notes))
    if paper := PUBLISHED.get(settings.layout):
        differences = list(_differences(clips, paper)) or ["The same classes, views and number of clips"]
        sections.append(_section(f"Compared with {paper.title} in the paper", differences))
    return "\n\n".join(sections)


_COLUMNS = (("classes", "label"), ("actors", "actor"), ("views", "view"))


def _amount(count: int, plural: str) -> str:
    singular = "class" if plural == "classes" else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{title}:", *(f"  {line}" for line in lines)])


def _table(clips: Sequence[Clip], column: str, title: str) -> str:
    """Clips for each value of the column, by view."""
    views = names_in(clips, "view")
    counts = Counter((getattr(clip, column), clip.view) for clip in clips)
    names: list[str | None] = [*names_in(clips, column)]
    if any(name is None for name, _ in counts):
        names.append(None)
    body = [(name or "(none)", [counts[name, view] for view in views]) for name in names]
    body.append(("total", [sum(cells) for cells in zip(*(cells for _, cells in body), strict=True)]))
    rows = [[title, *views, "total"], *([name, *map(str, cells), str(sum(cells))] for name, cells in body)]
    if len(views) == 1:
        rows = [row[:-1] for row in rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)


def _gaps(clips: Sequence[Clip]) -> Iterator[str]:
    views, classes = names_in(clips, "view"), names_in(clips, "label")
    takes: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        takes[clip.take].add(clip.view)
    labels = {clip.take: clip.label for clip in clips if clip.label is not None}
    filmed = {(labels.get(clip.take), clip.view) for clip in clips}
    per_class = Counter(labels.values())
    files = dict.fromkeys(path for clip in clips for path in (clip.path, clip.boxes) if path)

    gaps: dict[str, Sequence[object]] = {
        "Missing files": [path for path in files if not path.exists()],
        "Unlabelled clips, which are never scored": [clip.name for clip in clips if clip.label is None],
        "Classes with fewer than 3 takes": [name for name in classes if per_class[name] < 3],
    }
    if names_in(clips, "actor"):
        gaps["Clips without an actor"] = [clip.name for clip in clips if clip.actor is None]
    else:
        yield "No actors are known, so protocols that leave an actor out cannot run"
    if len(views) > 1 and len(takes) == len(clips):
        yield "No take is seen by two views, so there are no pairs"
    else:
        gaps["Takes that lack a view"] = [take for take, seen in takes.items() if len(seen) < len(views)]
        for view in views:
            gaps[f"Takes without {view}"] = [take for take, seen in takes.items() if view not in seen]
    for view in views:
        gaps[f"Classes absent from {view}"] = [name for name in classes if (name, view) not in filmed]
    yield from (f"{what}: {len(names)} ({examples(names)})" for what, names in gaps.items() if names)


def _differences(clips: Sequence[Clip], paper: Published) -> Iterator[str]:
    if len(clips) != paper.clips:
        yield f"{len(clips):,} clips; the paper has {paper.clips:,}"
    for key, column in _COLUMNS:
        expected, found = getattr(paper, key), names_in(clips, column)
        if not expected:
            continue
        if absent := [name for name in expected if name not in found]:
            yield f"{key.capitalize()} in the paper but not here: {', '.join(absent)}"
        if extra := [name for name in found if name not in expected]:
            yield f"{key.capitalize()} here but not in the paper: {', '.join(extra)}"
