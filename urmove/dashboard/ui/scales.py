"""A scale is fixed for a level, a filter and a window width, so that a colour means the same at
every time of day."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.dashboard.ui.opening import opening_view
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.output.colours import DISTINCT, Scale, duration_scale, people_scale
from urmove.workspace import Workspace


class Scales:
    """From the busiest time of day."""

    def __init__(self, city: Workspace, busiest: View) -> None:
        self._city, self._view = city, busiest

    @cached_property
    def people(self) -> Scale:
        title = f"{self._city.words.people.capitalize()} in the window"
        return people_scale(title, self._people, self._city.min_people)

    def estimated_people(self, title: str, factor: float) -> Scale:
        return people_scale(title, self._people * factor, self._city.min_people)

    def trip_ends(self, name: str) -> Scale:
        """`name` is "departures" or "arrivals"."""
        counts = self._view.window(self._city).stats()[name].to_numpy(float, na_value=np.nan)
        return people_scale(f"{name.capitalize()} in the window", counts, self._city.min_people)

    @cached_property
    def duration(self) -> Scale:
        return duration_scale(self._view.window(self._city).stats()["mean_duration_s"].to_numpy())

    @property
    def languages(self) -> list[str]:
        """Those that get a colour, most widespread first."""
        return _languages(self._city)

    @cached_property
    def most_people(self) -> float:
        """The largest dot."""
        return float(np.nanmax(self._people, initial=10))

    @cached_property
    def most_flow(self) -> float:
        """The widest line."""
        return float(self._view.window(self._city).flows()["moves"].to_numpy().max(initial=10))

    @cached_property
    def most_load(self) -> float:
        shapes = self._city.shapes(self._view.by, fanned=True)
        load = shapes.street_load(self._view.window(self._city).flows())
        return float(np.quantile(np.append(load["moves"], 10), 0.99))

    @cached_property
    def _people(self) -> Floats:
        people = self._view.window(self._city).stats()["people"]
        return np.asarray(people.to_numpy(float, na_value=np.nan))


def scales_for(city: Workspace, view: View) -> Scales:
    busiest = opening_view(city).widened(view.minutes)
    day = view.day if view.days > 1 else busiest.day
    return _scales(
        city, replace(view.question(), day=day, minute=busiest.minute, ask=None).fitted(city)
    )


_scales = remembered(32, coarse_version)(Scales)


@remembered(4, coarse_version)
def _languages(city: Workspace) -> list[str]:
    """By how often each is a place's main language, over the busiest day."""
    if "language" not in city.profiles:
        return []
    opening = opening_view(city)
    samples = [
        replace(opening, by="ap", minute=minute, minutes=max(opening.minutes, 30))
        for minute in (opening.minute, *range(9 * 60, 21 * 60, 150))
    ]
    main = pd.concat(view.window(city).stats()["main_language"] for view in samples)
    return list(main.value_counts().index[: len(DISTINCT)])
