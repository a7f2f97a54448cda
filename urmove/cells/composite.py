"""Composite routes: similar trips merged into one string of cells (slides 13 to 16)."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

_DIGITS = 9  # positions that differ only by rounding are one group


class Aligned(NamedTuple):
    """One column of the result of `Route.align`.

    Attributes:
        group: The route's cells in this column. It is empty where the history strays.
        history: The history's cells in this column. It is empty where the phone has not been.

    Example:
        >>> urmove.cells.Aligned(group=("2", "3"), history=("3",))
    """

    group: tuple[str, ...]
    history: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Route:
    """A composite route: similar trips between two bases, merged as in Laasonen (2005).

    Get them from `Replay.routes`. A route never changes: a merge makes a new one.

    Attributes:
        origin: The base at which it starts.
        destination: The base at which it ends.
        positions: Each cell's position along the route, from 0 to 1, in that order.
        trips: How many trips were merged into it.
        number: An id that stays the same through merges.

    Example:
        >>> log = urmove.cells.read_log("cells.csv", bases=["1", "4"])
        >>> route = urmove.cells.Replay(log).routes[0]
    """

    origin: str
    destination: str
    positions: Mapping[str, float]
    trips: int = 1
    number: int = 0

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The route's cells in order, as groups within which cells have no fixed order."""
        return [tuple(cells) for _, cells in groupby(self.positions, self.positions.__getitem__)]

    def __str__(self) -> str:
        return " ".join(g[0] if len(g) == 1 else f"({' '.join(g)})" for g in self.groups)

    def align(self, history: Iterable[str]) -> list[Aligned]:
        """Line the whole route up against the cells that a phone has passed.

        Args:
            history: Those cells, oldest first.

        Returns:
            Columns of `group` and `history`. Cells that come in the route's order share a column
            with their group.

        Example:
            >>> route.align(["2", "17", "3"])
        """
        cells = once(history)
        groups = self.groups
        group_of = {cell: index for index, group in enumerate(groups) for cell in group}
        anchored = {cells[index] for index in anchors(self.positions, cells)}
        columns: list[Aligned] = []
        shown = 0
        for cell in cells:
            if cell not in anchored:
                columns.append(Aligned((), (cell,)))
                continue
            columns += [Aligned(group, ()) for group in groups[shown : group_of[cell] + 1]]
            shown = group_of[cell] + 1
            at = max(index for index, column in enumerate(columns) if column.group)
            columns[at] = Aligned(columns[at].group, (*columns[at].history, cell))
        return columns + [Aligned(group, ()) for group in groups[shown:]]


def once(cells: Iterable[str]) -> list[str]:
    """Drop repeated cells, keeping each where it first came."""
    return list(dict.fromkeys(cells))


def spread(cells: Iterable[str]) -> dict[str, float]:
    """Give a trip's cells evenly spaced positions from 0 to 1: (i − 1) / (n − 1)."""
    distinct = once(cells)
    return {cell: index / max(len(distinct) - 1, 1) for index, cell in enumerate(distinct)}


def jaccard(route: Collection[str], trip: Collection[str]) -> float:
    """The share of their cells that both have. It is blind to direction."""
    return len(set(route) & set(trip)) / max(len({*route, *trip}), 1)


def inclusion(positions: Mapping[str, float], trip: Iterable[str]) -> float:
    """The share of the trip's cells that are found, in order, in the route."""
    cells = once(trip)
    return count_in_order(positions, cells) / max(len(cells), 1)


def count_in_order(positions: Mapping[str, float], cells: Iterable[str]) -> int:
    """The length of the longest subsequence whose positions never decrease."""
    ends: list[float] = []
    for position in map(positions.get, cells):
        if position is None:
            continue
        if not ends or position >= ends[-1]:
            ends.append(position)
        else:
            ends[bisect_right(ends, position)] = position
    return len(ends)


def anchors(positions: Mapping[str, float], cells: Sequence[str]) -> list[int]:
    """Give the indices in `cells` of the longest subsequence that is in the route's order.

    If there are several, it is the one that is earliest in the route.
    """
    ends: list[float] = []
    last: list[int] = []
    before: dict[int, int] = {}
    for index, cell in enumerate(cells):
        if cell in positions:
            length = bisect_right(ends, positions[cell])
            ends[length : length + 1], last[length : length + 1] = [positions[cell]], [index]
            if length:
                before[index] = last[length - 1]
    chain = last[-1:]
    while chain and chain[-1] in before:
        chain.append(before[chain[-1]])
    return chain[::-1]


def merge(positions: Mapping[str, float], trip: Iterable[str]) -> dict[str, float]:
    """The route's positions once it has taken in a trip."""
    cells = once(trip)
    anchored = {cells[index] for index in anchors(positions, cells)}
    # Sort keys: a new cell goes just before its next anchor, or last if it has none.
    keys = {cell: (position, 0) for cell, position in positions.items()}
    next_anchor = float("inf")
    for back, cell in enumerate(reversed(cells), 1):
        if cell in anchored:
            next_anchor = positions[cell]
        elif cell not in positions:
            keys[cell] = next_anchor, -back
    order = sorted(keys, key=keys.__getitem__)
    numbered = spread(order)
    merged: dict[str, float] = {}
    for _, members in groupby(order, keys.__getitem__):  # a group stays one
        group = list(members)
        merged |= dict.fromkeys(group, sum(map(numbered.__getitem__, group)) / len(group))

    settled = [i for i, cell in enumerate(cells) if cell in anchored or cell not in positions]
    for index, cell in enumerate(cells):
        if cell in positions and cell not in anchored:
            after = bisect_right(settled, index)
            left, right = settled[max(after - 1, 0)], settled[min(after, len(settled) - 1)]
            share = (index - left) / (right - left) if right > left else 0
            between = merged[cells[left]] * (1 - share) + merged[cells[right]] * share
            merged[cell] = (merged[cell] + between) / 2
    rounded = {cell: round(position, _DIGITS) for cell, position in merged.items()}
    return dict(sorted(rounded.items(), key=lambda item: item[1]))
