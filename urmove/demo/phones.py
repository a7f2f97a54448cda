"""Three simulated phones: months of habits, as the cells that serve them would log them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from urmove.common.arrays import Floats, Ints, run_starts
from urmove.demo.owners import OWNERS, Owner
from urmove.demo.places import to_metres
from urmove.demo.visits import DAY_S
from urmove.streets import Streets

SEED = 2005
FIRST_MONDAY = np.datetime64("2026-01-26T00:00:00")
WEEKS = 16

_HOUR_S = 3600
_CELL_GAP_M = 105.0  # small cells, or a walk across the extract would pass only a handful
_STRIDE_M = 35.0
_FADING_M = 13.0  # how far the signal's noise moves the border between two cells
_SPEED_M_S = 1.3
_FLIP_GAP_S = 3 * 3600  # between flips there and back while the phone is still, on average
_USUAL_WAY = 0.7

Rows = tuple[Floats, Ints]  # seconds since the first Monday, and cells


class Phone(NamedTuple):
    log: pd.DataFrame  # time, cell, lat and lon
    base_names: dict[str, str]  # of the strongest cell at each of its owner's places


def simulate_phones(streets: Streets) -> dict[str, Phone]:
    """Simulate each owner's phone, by name. The result is the same on every run."""
    rng = np.random.default_rng(SEED)
    towers = _towers(streets, rng)
    nearest = KDTree(to_metres(towers))
    ids = rng.permutation(len(towers)) + 101
    phones = {}
    for owner in OWNERS:
        parts = zip(*_live(owner, _ways(owner, streets), nearest, rng), strict=True)
        time_s, cell = map(np.concatenate, parts)
        changed = run_starts(cell)
        time_s, cell = time_s[changed].astype(np.int64), cell[changed]
        log = pd.DataFrame(
            {
                "time": FIRST_MONDAY + time_s.astype("timedelta64[s]"),
                "cell": ids[cell],
                "lat": towers[cell, 1].round(6),
                "lon": towers[cell, 0].round(6),
            }
        )
        strongest = ids[nearest.query(to_metres(np.array([*owner.places.values()])))[1]]
        names = zip(map(str, strongest), map(str.capitalize, owner.places), strict=True)
        phones[owner.name] = Phone(log, dict(names))
    return phones


def _towers(streets: Streets, rng: np.random.Generator) -> Floats:
    """Place towers on a jittered hexagonal grid over the extract, as lon and lat."""
    corners = np.reshape(streets.bounds, (2, 2))
    gap = _CELL_GAP_M / to_metres(np.ones(2)) * [1, 0.87]
    columns, rows = ((corners[1] - corners[0]) / gap).astype(int)
    column, row = np.indices((columns, rows)).reshape(2, -1)
    grid = np.column_stack([column + 0.25 + row % 2 / 2, row + 0.5])
    towers: Floats = corners[0] + (grid + rng.uniform(-0.18, 0.18, grid.shape)) * gap
    return towers


def _ways(owner: Owner, streets: Streets) -> dict[tuple[str, str], list[Floats]]:
    """Points a stride apart, in metres, along each way between two places; the usual way first."""
    pairs = [(a, b) for a in owner.places for b in owner.places if a < b]
    stops = [(pair, [owner.places[place] for place in pair]) for pair in pairs]
    stops += [((a, b), [owner.places[a], via, owner.places[b]]) for a, via, b in owner.detours]
    legs = np.array([leg for _, spots in stops for leg in pairwise(spots)])
    ends = legs[:, 0], legs[:, 1]
    lines = iter(streets.lines(streets.find_paths(*ends), *ends))
    ways: dict[tuple[str, str], list[Floats]] = {}
    for (a, b), spots in stops:
        corners = shapely.get_coordinates([next(lines) for _ in spots[1:]])
        line = shapely.LineString(to_metres(corners))
        along_m = np.arange(0, line.length, _STRIDE_M)
        points = shapely.get_coordinates(shapely.line_interpolate_point(line, along_m))
        ways.setdefault((a, b), []).append(points)
        ways.setdefault((b, a), []).append(points[::-1])
    return ways


def _live(
    owner: Owner,
    ways: dict[tuple[str, str], list[Floats]],
    nearest: KDTree,
    rng: np.random.Generator,
) -> Iterator[Rows]:
    heard = {
        place: nearest.query(to_metres(np.array(spot)), k=[1, 2])[1]
        for place, spot in owner.places.items()
    }
    here = "home"
    since_s = 0.0
    for day in range(7 * WEEKS):
        for plan in owner.plans:
            if str(day % 7 + 1) not in plan.days or rng.random() > plan.chance or plan.to == here:
                continue
            leave_s = max(day * DAY_S + rng.normal(plan.hour, 0.25) * _HOUR_S, since_s + 1500)
            yield _stay(heard[here], since_s, leave_s, rng)
            usual, *others = ways[here, plan.to]
            way = others[0] if others and rng.random() > _USUAL_WAY else usual
            stride_s = _STRIDE_M / (_SPEED_M_S * rng.uniform(0.85, 1.15))
            cells = nearest.query(way + rng.normal(0, _FADING_M, way.shape))[1]
            yield leave_s + stride_s * np.arange(1, len(way) + 1), np.asarray(cells)
            here = plan.to
            since_s = leave_s + stride_s * (len(way) + 1)
    yield _stay(heard[here], since_s, 7 * WEEKS * DAY_S, rng)


def _stay(heard: Ints, from_s: float, to_s: float, rng: np.random.Generator) -> Rows:
    """The phone lies still, and flips between the two nearest cells."""
    stays = 5 + 2 * rng.poisson((to_s - from_s) / _FLIP_GAP_S)
    lengths = rng.uniform(0.4, 1, stays) * np.resize([1, 0.3], stays)  # longer in the nearer
    starts = (np.cumsum(lengths) - lengths) / lengths.sum()
    return from_s + starts * (to_s - from_s), np.resize(heard, stays)
