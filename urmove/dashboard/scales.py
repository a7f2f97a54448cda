"""Colours and their meaning. A scale is fixed for a level and a window width, so that a colour
means the same at every time of day."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from urmove.arrays import Floats, Ints
from urmove.dashboard.opening import opening_view
from urmove.dashboard.view import View
from urmove.store.places import Places
from urmove.workspace import Workspace

# ColorBrewer's YlOrRd and YlGnBu (Cynthia Brewer), and Okabe and Ito's colours.
HEAT = ["#ffffb2", "#fed976", "#feb24c", "#fd8d3c", "#f03b20", "#bd0026"]
SEA = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#3a46b5"]
DISTINCT = ["#0a84d0", "#e0600a", "#f0e442", "#009e73", "#cc79a7", "#8fd3f7", "#e69f00", "#7a52c7"]
PINK_TO_BLUE = ["#d6247f", "#f5a3cc", "#e9e4d8", "#93c4f0", "#1c6fd1"]
GREY = "#8b93a1"
FLOW = "#3d8bfd"
ARRIVING, LEAVING = "#00a884", "#8f6bff"

_ROUND_NUMBERS = np.array([n * 10**e for e in range(12) for n in (1, 1.5, 2, 3, 4, 5, 7.5)])
_ROUND_COUNTS = _ROUND_NUMBERS[_ROUND_NUMBERS % 1 == 0]
_ROUND_MINUTES = np.array([1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 720])


@dataclass(frozen=True)
class Scale:
    title: str
    colours: list[str]
    labels: list[str]  # of each category, or of each class's upper limit
    limits: tuple[float, ...] = ()

    @staticmethod
    def stepped(title: str, ramp: list[str], limits: list[float]) -> "Scale":
        labels = [*(f"{limit:,.12g}" for limit in limits), ""]
        return Scale(title, ramp, labels, tuple(limits))

    def classes(self, values: Floats) -> Ints:
        """-1 for NaN."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.limits, values, side="right"))


AGE = Scale.stepped("Mean age, years", HEAT, [25, 30, 35, 40, 50])
CHANCE = Scale.stepped("Chance of being there, %", HEAT, [1, 2, 5, 10, 25])
GENDER = Scale(
    "Gender majority",
    PINK_TO_BLUE,
    ["65% women or more", "More women", "About even", "More men", "65% men or more"],
)


@dataclass(frozen=True)
class Scales:
    people: Scale
    duration: Scale
    languages: list[str]  # those that get a colour, most widespread first
    most_people: float  # the largest dot
    most_flow: float  # the widest line
    most_load: float


def scales_for(city: Workspace, view: View) -> Scales:
    return _scales(city, city.places(view.by), view.by, view.minutes)


def people_scale(title: str, people: Floats, city: Workspace) -> Scale:
    shown = _ROUND_COUNTS[np.searchsorted(_ROUND_COUNTS, city.min_people, "right") :]
    return Scale.stepped(title, HEAT, _limits(people, shown))


@lru_cache(maxsize=32)
def _scales(city: Workspace, _version: Places, by: str, minutes: int) -> Scales:
    busiest = replace(opening_view(city).widened(minutes), by=by).updated({}, city)
    window = busiest.window(city)
    stats, flows = window.stats(), window.flows()
    people = stats["people"].to_numpy(float, na_value=np.nan)
    load = city.shapes(by, fanned=True).street_load(flows)
    return Scales(
        people=people_scale("People in the window", people, city),
        duration=Scale.stepped(
            "Mean visit, minutes", SEA, _limits(stats["mean_duration_s"] / 60, _ROUND_MINUTES)
        ),
        languages=_languages(city, city.places()),
        most_people=np.nanmax(people, initial=10),
        most_flow=flows["moves"].to_numpy().max(initial=10),
        most_load=np.quantile(np.append(load["moves"], 10), 0.99),
    )


@lru_cache(maxsize=4)
def _languages(city: Workspace, _version: Places) -> list[str]:
    """By how often each is a place's main language, over the busiest day."""
    if "language" not in city.manifest.totals.profiles:
        return []
    opening = opening_view(city)
    samples = [
        replace(opening, by="ap", minute=minute, minutes=max(opening.minutes, 30))
        for minute in (opening.minute, *range(9 * 60, 21 * 60, 150))
    ]
    main = pd.concat(view.window(city).stats()["main_language"] for view in samples)
    return list(main.value_counts().index[: len(DISTINCT)])


def _limits(values: Floats, round_numbers: np.ndarray) -> list[float]:
    """Five round limits, evenly spaced in ratio over the bulk of the values."""
    known = np.asarray(values)[np.asarray(values) > 0]
    low, high = np.quantile(known, [0.2, 0.95]) if len(known) else (5, 50)
    picks = np.abs(np.log(round_numbers / np.geomspace(low, high, 5)[:, None])).argmin(axis=1)
    rising = np.maximum.accumulate(picks - np.arange(5)).clip(max=len(round_numbers) - 5)
    return list(round_numbers[rising + np.arange(5)].astype(float).tolist())
