"""Cell clusters: the cells that a phone flips between while it stands still."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from urmove.cells.log import NO_SERVICE, CellLog

STAY_S = 600
_MOST_CELLS = 6  # in one episode
# An episode with more changes than this is found in overlapping parts.
_MOST_CHANGES = 200


def find_clusters(log: CellLog) -> list[frozenset[str]]:
    """Find the cells of each episode of flipping, and unite the sets that overlap."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for source, target, _ in log.graph.itertuples(index=False):
        neighbours[source] |= {source, target}
        neighbours[target] |= {source, target}
    cluster_of: dict[str, frozenset[str]] = {}
    for cells in set(_episodes(log.cells, log.stays_s.tolist())):
        if all(neighbours[one] & neighbours[other] for one, other in combinations(cells, 2)):
            united = cells.union(*(cluster_of.get(cell, ()) for cell in cells))
            cluster_of |= dict.fromkeys(united, united)
    return sorted(set(cluster_of.values()), key=min)


def _episodes(cells: list[str], stays_s: list[float]) -> Iterator[frozenset[str]]:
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
                yield frozenset(seen)
