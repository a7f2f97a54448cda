"""The walks that a closure stops, and the ways round it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags, Floats, Ints
from urmove.streets.barrier import Barrier
from urmove.streets.routing import Doors, likely_cost
from urmove.streets.segments import flatten


class Detours(NamedTuple):
    """But for `shut`, each has a row for each walk. A length is from door to door."""

    shut: Ints  # the edges
    paths: pa.Array  # after the closure; null where there is none
    before_m: Floats  # NaN if the walk was not on the streets
    after_m: Floats  # NaN also if it is cut off
    is_stopped: Flags  # It met the closure.
    is_stranded: Flags  # for its origin and its destination: the walk is cut off at that end


class _Walks(NamedTuple):
    length_m: Floats
    is_blocked: Flags


def find_detours(
    barrier: Barrier, paths: pa.Array, origins: Floats, destinations: Floats
) -> Detours:
    router = barrier.router
    spots, place = np.unique(np.stack([origins, destinations]) @ [1, 1j], return_inverse=True)
    points, place = np.column_stack([spots.real, spots.imag]), place.reshape(2, -1)
    doors = router.doors(points)
    exits = (doors.along > 0.5).astype(int)
    before = _follow(barrier, paths, _of(doors, place), exits[place])
    is_taken = barrier.takes_doors(points, doors)
    is_stopped = ~np.isnan(before.length_m) & (before.is_blocked | is_taken[place].any(axis=0))

    stopped = np.flatnonzero(is_stopped)
    ends = _doors_after(barrier, points, doors, is_taken, place[:, stopped])
    found = _go_round(barrier, ends, likely_cost(origins[stopped], destinations[stopped]))
    after_m = before.length_m.copy()
    after_m[stopped] = _follow(barrier, found, ends, _each_end(barrier.exits, ends)).length_m
    is_stranded = np.zeros(place.shape, bool)
    is_stranded[:, stopped] = np.isnan(after_m[stopped]) & ~_each_end(
        barrier.reaches_mainland, ends
    )

    rows = np.arange(len(paths))
    rows[stopped] = len(paths) + np.arange(len(stopped))
    after = pa.concat_arrays([paths, found.cast(paths.type)]).take(rows)
    shut = np.flatnonzero(barrier.is_shut)
    return Detours(shut, after, before.length_m, after_m, is_stopped, is_stranded)


def _doors_after(
    barrier: Barrier, points: Floats, doors: Doors, is_taken: Flags, place: Ints
) -> Doors:
    """Each stopped walk's two doors. A place keeps its own for as long as that leads anywhere."""
    own = barrier.replace_doors(points, doors, np.intersect1d(np.flatnonzero(is_taken), place))
    is_parted = ~_are_joined(barrier, _of(own, place))
    stranded = np.flatnonzero(~barrier.reaches_mainland(own))
    second = barrier.second_doors(points, own, np.intersect1d(stranded, place[:, is_parted]))
    pairs = zip(_of(second, place), _of(own, place), strict=True)
    return Doors(*(np.where(is_parted, other, usual) for other, usual in pairs))


def _go_round(barrier: Barrier, ends: Doors, likely_costs: Floats) -> pa.Array:
    """However long a way round is, it is found: only the search for it starts small."""
    starts, goals = _each_end(barrier.junctions, ends)
    is_joined, is_next_door = _are_joined(barrier, ends), _are_next_door(barrier, ends)
    starts = np.where(is_joined, starts, -1)
    starts[is_next_door] = goals[is_next_door] = 0  # Any one junction gives an empty path.
    near = barrier.graph.find_paths(starts, goals, likely_costs)
    missed = np.flatnonzero(is_joined & np.asarray(near.is_null()))
    far = barrier.graph.find_paths(starts[missed], goals[missed], np.full(len(missed), np.inf))
    rows = np.arange(len(near))
    rows[missed] = len(near) + np.arange(len(missed))
    return pa.concat_arrays([near, far]).take(rows)


def _are_joined(barrier: Barrier, ends: Doors) -> Flags:
    starts, goals = _each_end(barrier.junctions, ends)
    in_one_network = barrier.networks[starts] == barrier.networks[goals]
    return np.asarray((starts >= 0) & (goals >= 0) & in_one_network | _are_next_door(barrier, ends))


def _are_next_door(barrier: Barrier, ends: Doors) -> Flags:
    """Two doors on one edge, with nothing between them, need no junction."""
    share_edge = (ends.edge[0] == ends.edge[1]) & (ends.edge[0] >= 0)
    return np.asarray(share_edge & ~barrier.blocks(ends.edge[0], *ends.along))


def _follow(barrier: Barrier, paths: pa.Array, ends: Doors, exits: Ints) -> _Walks:
    """Measure each path from door to door. It runs between the `exits` of the doors' edges.

    Where it goes along a door's own edge, nobody walks to the junction and back, so only the part
    beyond the door counts.
    """
    router = barrier.router
    steps, counts = flatten(paths)
    edges, walk = np.maximum(steps, ~steps), np.repeat(np.arange(len(paths)), counts)
    stops = np.cumsum(counts)
    outer_steps = np.where(counts > 0, [stops - counts, stops - 1], -1)
    passes_door = (np.append(edges, -1)[outer_steps] == ends.edge) & (counts > 0)
    is_whole = np.ones(len(edges), bool)
    is_whole[outer_steps[passes_door]] = False
    length_m = np.bincount(walk, router.lengths_m[edges] * is_whole, len(paths)).astype(float)
    is_blocked = np.bincount(walk, barrier.is_shut[edges] & is_whole, len(paths)) > 0

    towards = np.where(passes_door, 1 - exits, exits).astype(float)
    is_on_one_edge = (ends.edge[0] == ends.edge[1]) & (counts == passes_door[0])
    towards[:, is_on_one_edge] = ends.along[1, is_on_one_edge]
    length_m += (np.abs(towards - ends.along) * router.lengths_m[ends.edge] + ends.gap_m).sum(
        axis=0
    )
    for end in (0, 1):
        is_blocked |= barrier.blocks(ends.edge[end], ends.along[end], towards[end])
    return _Walks(np.where(np.asarray(paths.is_null()), np.nan, length_m), is_blocked)


def _of(doors: Doors, place: Ints) -> Doors:
    """The doors of walks, with a row for their origins and a row for their destinations."""
    return Doors(doors.edge[place], doors.along[place], doors.gap_m[place])


def _each_end(ask: Callable[[Doors], np.ndarray], ends: Doors) -> np.ndarray:
    return np.stack([ask(_of(ends, np.array(end))) for end in (0, 1)])
