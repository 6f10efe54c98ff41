"""Things that must stay on one side of a split, because they share a person, a take or their content."""

from collections.abc import Hashable, Iterable, Sequence


def tied_groups(items: Iterable[Iterable[Sequence[Hashable]]]) -> list[int]:
    """A group for each item, numbered in the order of their first items.

    An item is one or more rows of traits. Two items that have the same trait in the same column are tied, and so are
    all that a chain of ties joins. None ties nothing.
    """
    leaders: dict[object, object] = {}

    def leader(node: object) -> object:
        while (above := leaders.setdefault(node, node)) != node:
            leaders[node] = node = leaders[above]
        return node

    listed = list(items)
    for number, rows in enumerate(listed):
        for tie in (tie for row in rows for tie in enumerate(row) if tie[1] is not None):
            leaders[leader(number)] = leader(tie)
    groups: dict[object, int] = {}
    return [groups.setdefault(leader(number), len(groups)) for number in range(len(listed))]
