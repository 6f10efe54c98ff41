"""Which views teach, and which view is asked about."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from jsrda.errors import InputError
from jsrda.records import Task
from jsrda.settings import unknown

SINGLE = Task(("all",), "all")


def expand_tasks(names: Iterable[str], views: Sequence[str]) -> list[Task]:
    """The distinct tasks that `cross-view`, `multi-view`, `single` and names such as `a+b->c` stand for."""
    tasks: list[Task] = []
    for name in names:
        keyword = name.lower()
        if keyword == "single":
            tasks.append(SINGLE)
        elif keyword not in ("cross-view", "multi-view"):
            tasks.append(_named_task(name, views))
        elif len(views) < 2:
            raise InputError(f"task {name} needs two views, and the only one is '{views[0]}'; use the task single")
        elif keyword == "cross-view":
            tasks += [Task((source,), target) for source, target in permutations(views, 2)]
        else:
            tasks += [Task(tuple(view for view in views if view != target), target) for target in views]
    return list(dict.fromkeys(tasks))


def _named_task(name: str, views: Sequence[str]) -> Task:
    def view_named(text: str) -> str:
        text = text.strip()
        matches = [text] if text in views else [view for view in views if view.lower() == text.lower()]
        if len(matches) != 1:
            raise InputError(f"task {name}: the dataset has no view '{text}', only {', '.join(views)}")
        return matches[0]

    left, arrow, right = name.replace("→", "->").partition("->")
    if not arrow:
        raise InputError(unknown("task", name, ["cross-view", "multi-view", "single", "SOURCE+SOURCE->TARGET"]))
    target = view_named(right)
    sources = set(views) - {target} if left.strip() == "*" else {view_named(part) for part in left.split("+")}
    if target in sources or not sources:
        raise InputError(f"task {name}: the sources must be other views than the target; for one view use single")
    return Task(tuple(view for view in views if view in sources), target)
