"""Cell clusters: the cells that a phone flips between while it stands still."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from urmove.cells.log import NO_SERVICE, CellLog

STAY_S = 600
_MOST_CELLS = 6  # in one episode
# An episode with more changes than this is found in overlapping parts.
_MOST_CHANGES = 200


def find_flipping(log: CellLog) -> Iterator[list[frozenset[str]]]:
    """For each change, give the cells of every episode of flipping that its stay completes.

    An answer rests only on the changes up to that one, and on when the last of them ended.
    """
    ending: dict[int, set[frozenset[str]]] = defaultdict(set)
    for last, cells in _episodes(log.cells, log.stays_s.tolist()):
        ending[last].add(cells)
    neighbours: dict[str, set[str]] = defaultdict(set)
    before = NO_SERVICE
    for index, cell in enumerate(log.cells):
        if NO_SERVICE not in (before, cell):
            neighbours[before] |= {before, cell}
            neighbours[cell] |= {before, cell}
        before = cell
        yield [
            cells
            for cells in sorted(ending.get(index, ()), key=sorted)
            if all(neighbours[one] & neighbours[other] for one, other in combinations(cells, 2))
        ]


def _episodes(cells: list[str], stays_s: list[float]) -> Iterator[tuple[int, frozenset[str]]]:
    """Each episode's last change, and its cells."""
    for first in range(len(cells)):
        seen: Counter[str] = Counter()
        total_s = longest_s = 0.0
        seen_once = reported = 0
        for index in range(first, min(first + _MOST_CHANGES, len(cells))):
            cell = cells[index]
            times = seen[cell] = seen.get(cell, 0) + 1
            if cell == NO_SERVICE or len(seen) > _MOST_CELLS:
                break
            if times == 1:
                seen_once += 1
            elif times == 2:
                seen_once -= 1
            total_s += stays_s[index]
            longest_s = max(longest_s, stays_s[index])
            is_new = not seen_once and len(seen) > reported
            if is_new and total_s > max(STAY_S, len(seen) * longest_s):
                reported = len(seen)
                yield index, frozenset(seen)
