"""Moves between places, and the routable graph that they make."""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy import networkx as nx

from urmove.common.arrays import (
    Flags,
    Floats,
    Ints,
    factorize,
    pair_key,
    run_starts,
    split_pair_key,
)
from urmove.privacy import WITHHELD, Groups, Privacy, Users, joint_key
from urmove.store.places import Places

_FLAPPING_MOVES = 8


class Moves(NamedTuple):
    """Moves as arrays, grouped by user and in order of time for each."""

    users: Users
    origin: Ints
    place: Ints
    # Whether the move follows the user's previous one with no break.
    continues: Flags


def steady(moves: Moves) -> Flags:
    """Leave out all but the first two moves of a device that flaps between two places."""
    goes_back = (
        moves.continues & ~run_starts(moves.users.code) & (moves.place == np.roll(moves.origin, 1))
    )
    run = np.cumsum(~goes_back) - 1
    nth = np.arange(len(run)) - np.flatnonzero(~goes_back)[run]
    return np.asarray((np.bincount(run)[run] < _FLAPPING_MOVES) | (nth < 2))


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


def route_weights(moves: Moves, flows: Flows, keys: Ints, privacy: Privacy) -> Floats:
    """Give each flow's moves, less any flapping. NaN is withheld."""
    if (kept := steady(moves)).all():
        return flows.moves
    flow_keys = joint_key(keys[flows.origin], keys[flows.destination])
    groups = privacy.groups(flows.of_move[kept], moves.users[kept], flow_keys)
    return np.maximum(groups.rows(), groups.people())


def routable_graph(flows: pd.DataFrame, places: pd.DataFrame) -> nx.DiGraph:

    graph = nx.DiGraph(**flows.attrs)
    rows = (flows[name].tolist() for name in ("origin", "destination", "moves", "people"))
    for origin, destination, moves, people in zip(*rows, strict=True):
        graph.add_edge(origin, destination, weight=moves, people=people)
    for place in places.to_dict("records"):
        if place["ap"] in graph:
            graph.add_node(place["ap"], name=place["name"], lat=place["lat"], lon=place["lon"])
    return graph
