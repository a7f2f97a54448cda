"""The routes that people travelled, and the top k of them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Ints, count_people, factorize, pair_key, run_starts
from urmove.mobility.flows import Moves

MOST_MOVES = 4
_STOPS = [f"stop_{index}" for index in range(MOST_MOVES + 1)]
# Only this many of the best routes are sorted at first, and the rest only if they are needed.
_FIRST_TRY = 1000


def travelled_routes(moves: Moves, flow: Ints, flow_moves: Ints) -> pd.DataFrame:
    """Each distinct route with its `score` and `people`.

    `flow` is the flow of each move, and `flow_moves` the weight of each flow.
    """
    follows = np.append(moves.continues & ~run_starts(moves.user), False)
    first = np.arange(len(flow))  # the first move of each journey that is still growing
    route = flow
    routes = len(flow_moves)
    tables = []
    for length in range(1, MOST_MOVES + 1):
        if length > 1:
            grows = np.flatnonzero(follows[first + length - 1])
            place = moves.place[first[grows] + length - 1]
            is_new = place != moves.origin[first[grows]]
            for step in range(length - 2):
                is_new &= place != moves.place[first[grows] + step]
            first = first[grows[is_new]]
            route, distinct = factorize(pair_key(route[grows[is_new]], place[is_new]))
            routes = len(distinct)
        example = np.zeros(routes, np.int64)
        example[route] = first
        table = np.full((len(_STOPS) + 2, routes), UNKNOWN, np.int32)
        table[0] = moves.origin[example]
        table[1 : length + 1] = [moves.place[example + step] for step in range(length)]
        table[-2] = sum(flow_moves[flow[example + step]] for step in range(length))
        table[-1] = count_people(route, moves.user[first], routes)
        tables.append(table)
    return pd.DataFrame(np.hstack(tables).T, columns=[*_STOPS, "score", "people"], copy=False)


def top_routes(routes: pd.DataFrame, k: int) -> list[tuple[list[int], int, int]]:
    """Give the stops, score and people of the `k` best routes, best first.

    A route is skipped if it mostly repeats better ones.
    """
    table = routes.to_numpy()
    score = routes["score"].to_numpy()
    best: list[tuple[list[int], int, int]] = []
    listed: set[tuple[int, int]] = set()
    cut = np.partition(score, -_FIRST_TRY)[-_FIRST_TRY] if len(score) > _FIRST_TRY else 0
    for part in (score >= cut, score < cut):
        rows = table[part]
        for row in rows[np.lexsort([*rows[:, MOST_MOVES::-1].T, -rows[:, -2]])]:
            *padded, route_score, people = row.tolist()
            stops = [stop for stop in padded if stop != UNKNOWN]
            segments = set(pairwise(stops))
            if 2 * len(segments & listed) <= len(segments):
                listed |= segments
                best.append((stops, route_score, people))
                if len(best) == k:
                    return best
    return best
