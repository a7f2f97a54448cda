"""Colours and what they mean, on the pages and in reports."""

from dataclasses import dataclass

import numpy as np

from urmove.common.arrays import Floats, Ints

# ColorBrewer's YlOrRd, YlGnBu and RdBu (Cynthia Brewer), and Okabe and Ito's colours.
HEAT = ["#ffffb2", "#fed976", "#feb24c", "#fd8d3c", "#f03b20", "#bd0026"]
SEA = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#3a46b5"]
DISTINCT = ["#0a84d0", "#e0600a", "#f0e442", "#009e73", "#cc79a7", "#8fd3f7", "#e69f00", "#7a52c7"]
PINK_TO_BLUE = ["#d6247f", "#f5a3cc", "#e9e4d8", "#93c4f0", "#1c6fd1"]
DIVERGING = ["#2166ac", "#67a9cf", "#b5d6ea", "#a3aab5", "#f9c4a5", "#ef8a62", "#b2182b"]
WITHIN_CHANCE = DIVERGING[3]
GREY = "#8b93a1"
FLOW = "#3d8bfd"
ROUTE_COLOURS = [DISTINCT[index] for index in (1, 3, 4, 6, 7)]  # not the streets' blue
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
    def stepped(title: str, ramp: list[str], limits: list[float]) -> Scale:
        sign = "+" if limits[0] < 0 else ""
        is_large = limits[-1] >= 100_000
        labels = [*(_label(limit, sign, is_large=is_large) for limit in limits), ""]
        return Scale(title, ramp, labels, tuple(limits))

    def classes(self, values: Floats) -> Ints:
        """-1 for NaN."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.limits, values, side="right"))


def _label(limit: float, sign: str, *, is_large: bool) -> str:
    """Months of counts have too many digits to fit under a ramp, so they are shortened."""
    if is_large and limit >= 1000:
        return f"{limit / 1e6:g}M" if limit >= 1e6 else f"{limit / 1e3:g}k"
    return f"{limit:{sign},.12g}".replace("-", "−") if limit else "0"


AGE = Scale.stepped("Mean age, years", HEAT, [25, 30, 35, 40, 50])
CHANCE = Scale.stepped("Chance of being there, %", HEAT, [1, 2, 5, 10, 25])
GENDER = Scale(
    "Gender majority",
    PINK_TO_BLUE,
    ["65% women or more", "More women", "About even", "More men", "65% men or more"],
)
UNUSUAL = Scale(
    "Against the usual for this day and hour",
    [DIVERGING[step] for step in (0, 1, 3, 5, 6)],
    ["Far fewer", "Fewer", "As usual", "More", "Far more"],
)


def change_scale(what: str) -> Scale:
    """Grey is not among its colours, as that is kept for a change that is within chance."""
    ramp = [colour for colour in DIVERGING if colour != WITHIN_CHANCE]
    return Scale.stepped(f"Change in {what}, %", ramp, [-30, -15, 0, 15, 30])


def people_scale(title: str, people: Floats, min_people: int) -> Scale:
    shown = _ROUND_COUNTS[np.searchsorted(_ROUND_COUNTS, min_people, "right") :]
    return Scale.stepped(title, HEAT, _limits(people, shown))


def duration_scale(mean_s: Floats) -> Scale:
    return Scale.stepped("Mean visit, minutes", SEA, _limits(mean_s / 60, _ROUND_MINUTES))


def _limits(values: Floats, round_numbers: np.ndarray) -> list[float]:
    """Five round limits, evenly spaced in ratio over the bulk of the values."""
    known = np.asarray(values)[np.asarray(values) > 0]
    low, high = np.quantile(known, [0.2, 0.95]) if len(known) else (5, 50)
    picks = np.abs(np.log(round_numbers / np.geomspace(low, high, 5)[:, None])).argmin(axis=1)
    rising = np.maximum.accumulate(picks - np.arange(5)).clip(max=len(round_numbers) - 5)
    return list(round_numbers[rising + np.arange(5)].astype(float).tolist())
