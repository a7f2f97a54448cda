"""Paths through the routable graph, which nobody need have travelled whole."""

import heapq
import math
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.mobility.routes import MOST_MOVES

if TYPE_CHECKING:
    pass

_FIRST_SLACK = 0.5  # in the logarithm of the chance


def heaviest_paths(
    origin: Ints, destination: Ints, weight: Ints, k: int
) -> list[tuple[list[int], int]]:
    """Give the stops and the score of the `k` heaviest paths, under the rule against repeats.

    A path is grown only while the most that it could still weigh is the best there is.
    """
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        zip(origin.tolist(), destination.tolist(), weight.tolist(), strict=True)
    )
    # The most that any walk of so many more segments adds from each place.
    most = np.zeros((MOST_MOVES + 1, max(graph, default=0) + 1), np.int64)
    for left in range(1, MOST_MOVES + 1):
        np.maximum.at(most[left], origin, weight + most[left - 1][destination])
    bound = most.tolist()
    # An entry is its bound, its stops, whether it may still grow, and its score.
    queue = [(-bound[MOST_MOVES][place], (place,), True, 0) for place in graph]
    heapq.heapify(queue)
    best: list[tuple[list[int], int]] = []
    listed: set[tuple[int, int]] = set()
    while queue and len(best) < k:
        _, stops, may_grow, score = heapq.heappop(queue)
        segments = set(pairwise(stops))
        repeats = len(segments & listed)
        if not may_grow and 2 * repeats <= len(segments):
            listed |= segments
            best.append((list(stops), score))
        elif may_grow and 2 * repeats <= MOST_MOVES:
            left = MOST_MOVES - len(stops)
            for place, flow in graph.succ[stops[-1]].items():
                if place not in stops:
                    longer, total = (*stops, place), score + flow["weight"]
                    heapq.heappush(queue, (-total, longer, False, total))
                    if bound[left][place]:
                        heapq.heappush(queue, (-total - bound[left][place], longer, True, total))
    return best


def likeliest_paths(
    origin: Ints, destination: Ints, moves: Ints, ends: tuple[int, int], k: int
) -> list[tuple[list[int], float]]:
    """Find the `k` likeliest paths between two places, each with its chance.

    The chance is the product of each step's share of the moves out of its place. networkx ranks
    the paths, on only the flows that can lie on a path nearly as likely as the best.
    """
    import networkx as nx

    places = max(origin.max(initial=0), destination.max(initial=0), *ends) + 1
    share = moves / np.bincount(origin, moves, places)[origin]
    surprise = -np.log(share)
    least_through = _least_surprise_through(origin, destination, surprise, ends, places)
    possible = np.isfinite(least_through)
    slack = _FIRST_SLACK
    while possible.any():
        limit = least_through.min() + slack
        kept = np.flatnonzero(least_through <= limit)
        graph: nx.DiGraph = nx.DiGraph()
        graph.add_weighted_edges_from(
            zip(*(of[kept].tolist() for of in (origin, destination, surprise)), strict=True)
        )
        paths = list(islice(nx.shortest_simple_paths(graph, *ends, "weight"), k))
        costs = [nx.path_weight(graph, path, "weight") for path in paths]
        if len(kept) == possible.sum() or (len(paths) == k and costs[-1] <= limit):
            return [(path, math.exp(-cost)) for path, cost in zip(paths, costs, strict=True)]
        # With `k` paths at hand, no better one can need a flow beyond the last one's surprise.
        slack = costs[-1] - least_through.min() + 1e-6 if len(paths) == k else 2 * slack
    return []


def _least_surprise_through(
    origin: Ints, destination: Ints, surprise: Floats, ends: tuple[int, int], places: int
) -> Floats:
    from scipy.sparse import csgraph, csr_array

    # A sparse matrix would lose the flows with no surprise at all.
    graph = csr_array((surprise + 1e-300, (origin, destination)), (places, places))
    there, back = (
        csgraph.dijkstra(of, indices=end) for of, end in zip((graph, graph.T), ends, strict=True)
    )
    return np.asarray(there[origin] + surprise + back[destination])
