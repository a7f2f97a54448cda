"""Moves between places, and the routable graph that they make."""

import math
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Ints, count_people, factorize, pair_key, split_pair_key

if TYPE_CHECKING:
    import networkx as nx


class Moves(NamedTuple):
    """Moves as arrays, grouped by user and in order of time for each."""

    user: Ints  # numbered from 0
    origin: Ints
    place: Ints
    # Whether the move follows the user's previous one with no break.
    continues: Flags


def count_flows(moves: Moves) -> tuple[pd.DataFrame, Ints]:
    """Count each flow, with its places as codes. Also give each move's row in that table."""
    flow, pairs = factorize(pair_key(moves.origin, moves.place))
    origin, destination = split_pair_key(pairs)
    table = {
        "origin": origin,
        "destination": destination,
        "moves": np.bincount(flow, minlength=len(pairs)),
        "people": count_people(flow, moves.user, len(pairs)),
    }
    return pd.DataFrame(table), flow


def routable_graph(flows: pd.DataFrame, places: pd.DataFrame) -> "nx.DiGraph":
    import networkx as nx

    graph = nx.DiGraph(**flows.attrs)
    rows = (flows[name].tolist() for name in ("origin", "destination", "moves", "people"))
    for origin, destination, moves, people in zip(*rows, strict=True):
        graph.add_edge(origin, destination, weight=moves, people=people)
    for place in places.to_dict("records"):
        if place["ap"] in graph:
            graph.add_node(place["ap"], name=place["name"], lat=place["lat"], lon=place["lon"])
    return graph


def likeliest_routes(
    graph: "nx.DiGraph", origin: str, destination: str, k: int
) -> list[tuple[tuple[str, ...], float]]:
    """Find the `k` likeliest paths, each with its chance.

    The chance is the product of each step's share of the moves out of its place.
    """
    import networkx as nx

    if not (origin in graph and destination in graph and nx.has_path(graph, origin, destination)):
        return []
    leaving = dict(graph.out_degree(weight="weight"))

    def surprise(tail: str, _head: str, flow: dict[str, int]) -> float:
        return math.log(leaving[tail] / flow["weight"])

    return [
        (tuple(route), math.prod(graph[a][b]["weight"] / leaving[a] for a, b in pairwise(route)))
        for route in islice(nx.shortest_simple_paths(graph, origin, destination, surprise), k)
    ]
