"""A log's cells as places to draw, under the names that its bases now have."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from urmove.cells import Route
from urmove.cells.bases import name_among
from urmove.common.arrays import Ints
from urmove.common.ids import short_key
from urmove.dashboard.pages.cells.study import Study
from urmove.dashboard.ui.levels import Bounds, Ground, Level, street_ground
from urmove.workspace import Workspace

_GAP_M = 900  # as if cells were this far apart, so that a likely base is a large dot

# The fewest transitions, the width in pixels and the opacity of each class of edge.
_EDGES = [(1, 1, 0.14), (4, 1.3, 0.25), (25, 2.2, 0.38)]


class CellMap:
    def __init__(self, study: Study, base_names: Mapping[str, str]) -> None:
        self.study, self.replay = study, study.replay
        self.bases = study.replay.bases.set_index("base")
        self.code = {cell: code for code, cell in enumerate(study.cells.tolist())}
        given = {base: name_among(cells, base_names) for base, cells in self.bases["cells"].items()}
        self.named = {base: name for base, name in given.items() if name}
        # Early trips may start or end at a base that later became part of another.
        trips = study.replay.trips
        ever = {*self.bases.index, *trips["origin"].unique(), *trips["destination"].unique()}
        self._names = {base: f"Base {base}" for base in ever} | self.named

    def name(self, cell: str) -> str:
        return self._names.get(cell, f"Cell {cell}")

    def brief(self, cell: str) -> str:
        """A base's given name, or an id without its network."""
        return self.named.get(cell) or cell.rpartition("-")[2] or cell

    def between(self, origin: str, destination: str) -> str:
        return f"{self.name(origin)} → {self.name(destination)}"

    def codes(self, cells: Iterable[str]) -> Ints:
        return np.array([self.code[cell] for cell in cells], dtype=int)

    def path(self, groups: Iterable[Sequence[str]]) -> list[float]:
        """Through the middle of each group of cells, leaving out what is not on the map."""
        points: list[float] = []
        for group in groups:
            if spots := [self._spots[cell] for cell in group if cell in self._spots]:
                points += [round(sum(axis) / len(spots), 6) for axis in zip(*spots, strict=True)]
        return points

    def bounds(self, cells: Iterable[str]) -> Bounds | None:
        """Around these cells, or around all if none of them is on the map."""
        spots = [self._spots[cell] for cell in cells if cell in self._spots]
        lat_lon = np.array(spots or [*self._spots.values()])[:, ::-1]
        return [lat_lon.min(axis=0).tolist(), lat_lon.max(axis=0).tolist()]

    @cached_property
    def routes(self) -> list[Route]:
        """Those with a cell between their ends, most travelled first."""
        ends = {route: {route.origin, route.destination} for route in self.replay.routes}
        return [route for route in ends if route.positions.keys() - ends[route]]

    def base_or_first(self, base: str | None) -> str:
        """The base that has this cell at the end of the log, or else the most stayed-in one."""
        having = (each for each, cells in self.bases["cells"].items() if base in cells)
        return str(next(having, self.bases.index[0]))

    def level(self, city: Workspace, log_version: str) -> Level:
        graph, placed = self.replay.log.graph, ~np.isnan(self.study.lon_lat[:, 0])
        ends = np.column_stack([self.codes(graph[end].tolist()) for end in ("source", "target")])
        pairs, which = np.unique(np.sort(ends, axis=1), axis=0, return_inverse=True)
        transitions = np.bincount(which.ravel(), graph["transitions"], len(pairs))
        kind = np.searchsorted([fewest for fewest, *_ in _EDGES], transitions, side="right") - 1
        edges = [
            (pairs[(kind == index) & placed[pairs].all(axis=1)].tolist(), *look)
            for index, (_, *look) in enumerate(_EDGES)
        ]
        key = short_key(city.path, log_version)
        names = list(map(self.name, self.code))
        return Level(
            f"{key}-{short_key(self.named)}",
            street_ground(city, key) if self.study.on_map else Ground(key),
            list(self.code),
            names,
            self.study.lon_lat.round(6).ravel(),
            _GAP_M,
            edges,
            only_marks_choose=True,
        )

    @cached_property
    def _spots(self) -> dict[str, list[float]]:
        spots = zip(self.code, self.study.lon_lat.tolist(), strict=True)
        return {cell: spot for cell, spot in spots if not np.isnan(spot[0])}
