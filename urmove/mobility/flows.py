"""Moves between places, and the routable graph that they make."""

import math
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, factorize, pair_key, split_pair_key
from urmove.privacy import WITHHELD, Groups, Privacy, Users, joint_key
from urmove.store.places import Places

if TYPE_CHECKING:
    import networkx as nx


class Moves(NamedTuple):
    """Moves as arrays, grouped by user and in order of time for each."""

    users: Users
    origin: Ints
    place: Ints
    # Whether the move follows the user's previous one with no break.
    continues: Flags


class Flows(NamedTuple):
    """Each distinct flow, with its places as codes, and NaN for a figure withheld."""

    origin: Ints
    destination: Ints
    moves: Floats
    groups: Groups
    of_move: Ints  # each move's flow

    def table(self, places: Places, wanted: Flags | bool = True) -> pd.DataFrame:
        """List those that are shown, most moves first."""
        groups = self.groups
        rows = np.flatnonzero(groups.has_row & groups.is_shown & wanted)
        rows = rows[np.lexsort([self.destination[rows], self.origin[rows], -self.moves[rows]])]
        table = pd.DataFrame(
            {
                "origin": places.labels[self.origin[rows]],
                "destination": places.labels[self.destination[rows]],
                "moves": self.moves[rows].astype(np.int64),
                "people": groups.people()[rows].astype(np.int64),
            }
        )
        table.attrs[WITHHELD] = int((groups.has_row & ~groups.is_shown & wanted).sum())
        return table


def count_flows(moves: Moves, keys: Ints, privacy: Privacy) -> Flows:
    """`keys` are those of the places."""
    flow, pairs = factorize(pair_key(moves.origin, moves.place))
    origin, destination = split_pair_key(pairs)
    groups = privacy.groups(flow, moves.users, joint_key(keys[origin], keys[destination]))
    return Flows(origin, destination, np.maximum(groups.rows(), groups.people()), groups, flow)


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
