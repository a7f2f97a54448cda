"""A chart of lines over even steps of time, in the units of its drawing."""

import math
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 712, 18, 190
_MOST_TICKS = 8
# Ticks that are this many steps apart fall on like times, such as Mondays or midnights.
_TICK_STRIDES = {"hour": (3, 6, 12, 24), "day": (1, 2, 7, 14, 28), "month": (1, 2, 3, 6, 12)}


class Line(NamedTuple):
    label: str
    colour: str
    values: pd.Series
    width: float = 2
    is_dots: bool = False


class Band(NamedTuple):
    label: str
    colour: str
    low: pd.Series
    high: pd.Series


class LineChart:
    kind: ClassVar[str] = "line_chart"
    left, right, top, bottom = _LEFT, _RIGHT, _TOP, _BOTTOM

    def __init__(
        self,
        title: str,
        times: pd.Series | pd.Index,
        step: str,
        lines: Sequence[Line],
        band: Band | None = None,
        mark: tuple[int, str] | None = None,
    ) -> None:
        """`mark` is the row at which something began, and its label."""
        self.title, self.band = title, band
        self.lines = [line for line in lines if line.values.notna().any()]
        self._x = np.linspace(_LEFT, _RIGHT, len(times)).round(1)
        drawn = [line.values for line in lines] + ([band.high] if band else [])
        most = float(np.nanmax(np.array(drawn, float), initial=4))
        unit = 10 ** math.floor(math.log10(most / 4))
        level_step = next(n * unit for n in (1, 2, 5, 10) if 5 * n * unit >= most)
        levels = level_step * np.arange(math.ceil(most / level_step) + 1)
        self._most = levels[-1]
        self.levels = list(zip(self._y(levels), map("{:,.0f}".format, levels), strict=True))
        self.ticks = self._ticks(pd.DatetimeIndex(times), step)
        self.mark = mark and (self._x[min(mark[0], len(times) - 1)], mark[1])

    def path(self, line: Line) -> str:
        """A point between two gaps is a very short line, which its round ends make a dot."""
        y = self._y(line.values.to_numpy(float))
        runs = np.flatnonzero(np.isfinite(y))[:, np.newaxis] if line.is_dots else _runs(y)
        return "".join(f"M{_points(self._x[run], y[run])}h.1" for run in runs)

    def outline(self, band: Band) -> str:
        low, high = (self._y(edge.to_numpy(float)) for edge in (band.low, band.high))
        return "".join(
            f"M{_points(self._x[run], high[run])} {_points(self._x[run[::-1]], low[run[::-1]])}Z"
            for run in _runs(low + high)
        )

    def _y(self, values: Floats) -> Floats:
        return np.asarray(_BOTTOM - (_BOTTOM - _TOP) * values / self._most).round(1)

    def _ticks(self, times: pd.DatetimeIndex, step: str) -> list[tuple[float, str]]:
        least = math.ceil(len(times) / _MOST_TICKS)
        stride = next((each for each in _TICK_STRIDES.get(step, ()) if each >= least), least)
        if step == "hour":
            rows = np.flatnonzero(times.hour % stride == 0)
            form = "%a {day} %b" if stride >= 24 else "%a %H:%M"
        else:
            rows = np.arange(0, len(times), stride)
            is_one_year = times[0].year == times[-1].year
            form = "%b %Y" if step == "month" else "{day} %b" if is_one_year else "{day} %b %Y"
        return [
            (self._x[row], times[row].strftime(form).format(day=times[row].day)) for row in rows
        ]


def _runs(values: Floats) -> list[np.ndarray]:
    known = np.flatnonzero(np.isfinite(values))
    return [run for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(run)]


def _points(x: Floats, y: Floats) -> str:
    return " ".join(f"{across:g} {down:g}" for across, down in zip(x, y, strict=True))
