"""The routes that people travelled, and the top k of them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Floats, Ints, factorize, pair_key, run_starts
from urmove.mobility.flows import Flows, Moves
from urmove.privacy import WITHHELD, Privacy, joint_key

MOST_MOVES = 4
_STOPS = [f"stop_{index}" for index in range(MOST_MOVES + 1)]
# Only this many of the best routes are sorted at first, and the rest only if they are needed.
_FIRST_TRY = 1000


def travelled_routes(
    moves: Moves, flows: Flows, weight: Floats, keys: Ints, privacy: Privacy
) -> pd.DataFrame:
    """List each route that enough people travelled, with its `score` and `people`.

    `keys` are those of the places.
    """
    follows = np.append(moves.continues & ~run_starts(moves.users.code), False)
    flow = flows.of_move
    first = np.arange(len(flow))  # the first move of each journey that is still growing
    route, routes, groups = flow, len(flows.moves), flows.groups
    tables, withheld = [], 0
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
        stops = [moves.origin[example], *(moves.place[example + step] for step in range(length))]
        if length > 1:
            route_keys = joint_key(*(keys[stop] for stop in stops))
            groups = privacy.groups(route, moves.users[first], route_keys)
        weights = np.array([weight[flow[example + step]] for step in range(length)])
        # Noise must not make a route's people more than the moves on one of its steps.
        people = np.minimum(groups.people(), weights.min(axis=0))
        shown = np.flatnonzero(people > 0)
        table = np.full((len(_STOPS) + 2, len(shown)), UNKNOWN, np.int32)
        table[: length + 1] = [stop[shown] for stop in stops]
        table[-2:] = weights[:, shown].sum(axis=0), people[shown]
        tables.append(table)
        withheld += groups.withheld
    found = pd.DataFrame(np.hstack(tables).T, columns=[*_STOPS, "score", "people"], copy=False)
    found.attrs[WITHHELD] = withheld
    return found


def top_routes(routes: pd.DataFrame, k: int, rank_by: str) -> list[tuple[list[int], int, int]]:
    """Give the stops, score and people of the `k` best routes, best first.

    A route is skipped if it mostly repeats better ones.
    """
    table = routes.to_numpy()
    score = routes[rank_by].to_numpy()
    best: list[tuple[list[int], int, int]] = []
    listed: set[tuple[int, int]] = set()
    cut = np.partition(score, -_FIRST_TRY)[-_FIRST_TRY] if len(score) > _FIRST_TRY else 0
    for part in (score >= cut, score < cut):
        rows = table[part]
        for row in rows[np.lexsort([*rows[:, MOST_MOVES::-1].T, -rows[:, -2], -score[part]])]:
            *padded, route_score, people = row.tolist()
            stops = [stop for stop in padded if stop != UNKNOWN]
            segments = set(pairwise(stops))
            if 2 * len(segments & listed) <= len(segments):
                listed |= segments
                best.append((stops, route_score, people))
                if len(best) == k:
                    return best
    return best
