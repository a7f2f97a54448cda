import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from tiny_logs import people, values, walk

from urmove.mobility.graph_routes import heaviest_paths, likeliest_paths


def random_flows(seed, places=7):
    random = np.random.default_rng(seed)
    pairs = [pair for pair in permutations(range(places), 2) if random.random() < 0.4]
    return dict(zip(pairs, random.integers(1, 9, len(pairs)).tolist(), strict=True))


def as_arrays(flows):
    return *np.array(list(flows)).T, np.array(list(flows.values()))


def every_path(flows, most_stops):
    orders = (path for stops in range(2, most_stops + 1) for path in permutations(range(7), stops))
    return [path for path in orders if all(step in flows for step in pairwise(path))]


@pytest.mark.parametrize("seed", range(12))
def test_against_every_path(seed):
    flows = random_flows(seed)
    scored = sorted((-sum(map(flows.get, pairwise(path))), path) for path in every_path(flows, 5))
    expected, listed = [], set()
    for score, path in scored:
        if 2 * len(set(pairwise(path)) & listed) <= len(path) - 1:
            listed |= set(pairwise(path))
            expected.append((list(path), -score))
    assert heaviest_paths(*as_arrays(flows), 20) == expected[:20]

    leaving = {a: sum(n for (origin, _), n in flows.items() if origin == a) for a in range(7)}
    between = [path for path in every_path(flows, 7) if (path[0], path[-1]) == (0, 6)]
    chances = [math.prod(flows[a, b] / leaving[a] for a, b in pairwise(path)) for path in between]
    found = [chance for _, chance in likeliest_paths(*as_arrays(flows), (0, 6), 4)]
    assert found == pytest.approx(sorted(chances, reverse=True)[:4])


def test_the_graph_needs_nobody_to_go_all_the_way(build):
    city = build(*walk(people(5), "AB"), *walk(people(6, "q"), "BC"), min_people=5)
    assert values(city.top_routes(k=1, method="graph"), "route", "score") == [(tuple("ABC"), 11)]


def test_routes_can_be_ranked_by_those_who_went_all_the_way(build):
    city = build(*walk(people(5), "ABCDE"), *walk(people(12, "q"), "XY"), min_people=5)
    assert city.top_routes()["people"][0] == 5
    assert values(city.top_routes(rank_by="people"), "route", "people")[:2] == [
        (tuple("XY"), 12),
        (tuple("ABCDE"), 5),
    ]


@pytest.mark.parametrize("method", ["travelled", "graph"])
def test_a_flapping_device_does_not_reorder_the_routes(build, method):
    flapping = [f"x {'XY'[n % 2]} {11 + n // 30}:{n % 30 * 2:02}" for n in range(120)]
    city = build(*walk(people(9), "AB"), *walk(people(5, "q"), "XY"), *flapping, min_people=5)
    assert values(city.top_routes(method=method), "route", "score") == [
        (tuple("AB"), 9),
        (tuple("XY"), 6),
    ]
