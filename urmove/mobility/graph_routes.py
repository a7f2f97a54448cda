"""Paths through the routable graph, which nobody need have travelled whole."""

import heapq
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy import networkx as nx
lazy from scipy.sparse import csgraph, csr_array

from urmove.common.arrays import Floats, Ints
from urmove.mobility.routes import MOST_MOVES


def heaviest_paths(
    origin: Ints, destination: Ints, weight: Ints, k: int
) -> list[tuple[list[int], int]]:
    """Give the stops and the score of the `k` heaviest paths, under the rule against repeats.

    A path is grown only while the most that it could still weigh is the best there is.
    """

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

    The chance is the product of each step's share of the moves out of its place. This is Yen's
    method (1971), but a branch off a path is searched only once it might give the next best one.
    """

    start, goal = ends
    places = int(np.concatenate([origin, destination, ends]).max()) + 1
    surprise = -np.log(moves / np.bincount(origin, moves, places)[origin])
    to_goal = _least_surprise_to(goal, origin, destination, surprise, places)
    leads_there = np.isfinite(to_goal[destination])
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_weighted_edges_from(
        zip(*(of[leads_there].tolist() for of in (origin, destination, surprise)), strict=True)
    )
    least = to_goal.tolist()
    found: list[tuple[list[int], float]] = []
    queue = [_Branch(least[start], [start], 0, [])] if start in graph else []
    while queue and len(found) < k:
        branch = heapq.heappop(queue)
        if branch.stops[-1] == goal:
            found.append((branch.stops, math.exp(-branch.surprise)))
            for other in _branches_off(branch, graph, least):
                heapq.heappush(queue, other)
        elif stops := _completed(branch, graph, least, goal):
            total = nx.path_weight(graph, stops, "weight")
            heapq.heappush(queue, branch._replace(surprise=total, stops=stops))
    return found


class _Branch(NamedTuple):
    """The paths that share their stops up to a fork, or the best of them once it is known."""

    surprise: float  # the least that any of them can have
    stops: list[int]
    fork: int  # an index into the stops
    barred: list[int]  # the places that may not come next after the fork


def _branches_off(path: _Branch, graph: nx.DiGraph, least: list[float]) -> Iterator[_Branch]:
    """Share out the other paths of this one's branch by where they first leave it."""
    so_far = 0.0
    passed: set[int] = set()
    for fork, (place, following) in enumerate(pairwise(path.stops)):
        passed.add(place)
        if fork >= path.fork:
            barred = [following, *(path.barred if fork == path.fork else [])]
            onward = [
                flow["weight"] + least[other]
                for other, flow in graph.succ[place].items()
                if other not in passed and other not in barred
            ]
            if onward:
                yield _Branch(so_far + min(onward), path.stops[: fork + 1], fork, barred)
        so_far += graph.succ[place][following]["weight"]


def _completed(branch: _Branch, graph: nx.DiGraph, least: list[float], goal: int) -> list[int]:
    """Find the branch's likeliest path, which is empty if it has none."""

    *before, fork = branch.stops
    passed = set(before)

    def surprise(origin: int, destination: int, flow: dict[str, float]) -> float | None:
        is_barred = destination in passed or (origin == fork and destination in branch.barred)
        return None if is_barred else flow["weight"]

    try:
        return [*before, *nx.astar_path(graph, fork, goal, lambda place, _: least[place], surprise)]
    except nx.NetworkXNoPath:
        return []


def _least_surprise_to(
    goal: int, origin: Ints, destination: Ints, surprise: Floats, places: int
) -> Floats:

    # A sparse matrix would lose the flows with no surprise at all.
    backwards = csr_array((surprise + 1e-300, (destination, origin)), (places, places))
    return np.asarray(csgraph.dijkstra(backwards, indices=goal))
