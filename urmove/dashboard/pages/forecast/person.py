"""One person: the chances spreading from a place, beside what those who connected there did."""

from dataclasses import dataclass, replace

import numpy as np
from dash import html
from dash.development.base_component import Component

from urmove.common.arrays import Flags, Floats, Ints
from urmove.dashboard.pages.forecast.shared import (
    ACTUAL_KEY,
    KIND_KEYS,
    forecast_of,
    kinds_of_day,
    minutes_logged,
    outcome_of,
)
from urmove.dashboard.pages.forecast.view import ForecastView
from urmove.dashboard.ui import charts, words
from urmove.dashboard.ui.frames import (
    Frame,
    Line,
    Notice,
    Row,
    Scene,
    arc_points,
    dots,
    privacy_notice,
    sizes,
)
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.opening import in_opening_sight
from urmove.dashboard.ui.widgets import (
    button,
    heading,
    hint,
    key,
    keys,
    legend,
    section,
    table,
)
from urmove.forecast.model import MINUTES
from urmove.forecast.result import ELSEWHERE, OFFLINE, Forecast
from urmove.output import phrases
from urmove.output.colours import CHANCE, DISTINCT, GREY, HEAT, LEAVING
from urmove.privacy import WITHHELD
from urmove.store.places import Places
from urmove.workspace import Workspace

_MOST_ROWS = 6
_CANDIDATES = 5
_LEAST_CHANCE = 0.002
_LARGEST_DOT_CHANCE = 0.15
_SMALL_POOL = 0.1
_WITHHELD = "withheld"


@dataclass(frozen=True)
class _Chances:
    """From minute 0. A chance that is withheld is NaN, and is a part of `pooled`."""

    codes: Ints  # of the columns of `at_places`
    at_places: Floats
    here: Floats
    offline: Floats
    pooled: Floats
    withheld: int
    is_known: Flags  # for each minute

    @staticmethod
    def of(forecast: Forecast, places: Places, place: str) -> _Chances:
        ahead = forecast.from_ap(place)
        states, codes = ahead.columns, places.labels.get_indexer(ahead.columns)
        chances = np.vstack([states == place, ahead.to_numpy()])
        return _Chances(
            codes[codes >= 0],
            chances[:, codes >= 0],
            chances[:, states.get_loc(place)],
            chances[:, states.get_loc(OFFLINE)],
            np.nansum(chances[:, states == ELSEWHERE], axis=1),
            ahead.attrs[WITHHELD],
            np.isfinite(chances).any(axis=1),
        )

    def figures(self, minute: int) -> list[str]:
        """Word the chances of being here, of having moved on, and of being offline."""
        here, offline = self.here[minute], self.offline[minute]
        moved_on = _percent(round(1 - here - offline, 9))
        if moved_on == _WITHHELD:  # The places that are shown still give its least.
            least = np.nansum(self.at_places[minute]) - np.nan_to_num(here)
            moved_on = f"≥{phrases.percent(least)}" if least >= _LEAST_CHANCE else _WITHHELD
        # A withheld chance is at most the pool, which says much only if that is small.
        pooled = self.pooled[minute]
        hidden = (
            f"≤{phrases.percent(max(pooled, 0.001))}" if 0 < pooled <= _SMALL_POOL else _WITHHELD
        )
        return [_percent(here, hidden), moved_on, _percent(offline, hidden)]

    def at_place(self, code: int, minute: int) -> str:
        """Word one place's chance. With no column it has none, unless it may be in the pool."""
        unlisted = np.nan if self.pooled[minute] else 0
        return _percent(next(iter(self.at_places[minute, self.codes == code]), unlisted))

    def pool_name(self, minutes: int | slice) -> str:
        """Name the pool. It must not read as having left, since it may hold those who stay."""
        if (np.isnan(self.here) & (self.pooled > _SMALL_POOL))[minutes].any():
            return "Withheld: here or elsewhere"
        return "Small chances, pooled"


def scene(city: Workspace, view: ForecastView) -> Scene:
    forecast, places = forecast_of(city, view), city.places(view.by)
    place = view.place or _liveliest(city, view, forecast)
    view, chances = replace(view, place=place), _Chances.of(forecast, places, place)
    if not chances.is_known.all():
        text = f"At {places.name_of(place)}, this forecast would rest on {words.few_people(city)}."
        return Scene(view, [Frame([], notice=privacy_notice(city, view, text, urgent=True))])
    outcome = outcome_of(city, view, forecast) if _is_followed(city, forecast) else None
    arrivals = outcome and outcome.basis(place)
    is_known = arrivals and arrivals.people
    actual = _Chances.of(outcome, places, place) if outcome and is_known else None

    notice = None
    if chances.withheld:
        text = f"Pooled: {chances.withheld:,} chances that rest on {words.few_people(city)}."
        notice = privacy_notice(city, view, text, urgent=chances.pooled[-1] > 0.6)
    elif view.model != "stay" and chances.here[-1] == 1:
        notice = Notice("Too few were seen to leave this place, so the model keeps them here.")
    frames = [
        replace(_frame(places, place, minute, chances, actual), notice=notice)
        for minute in range(len(chances.here))
    ]
    entries = [
        key("line", LEAVING, "To the likeliest places"),
        *[ACTUAL_KEY] * bool(actual),
        *KIND_KEYS,
    ]
    panel = [
        heading(places.name_of(place), [f"Someone who connects here at {forecast.at:%H:%M}"], None),
        section(
            "Where they will be",
            *_stack(places, place, chances),
            _basis(city, view, forecast, place),
        ),
        _matrix(places, forecast, view, place),
    ]
    return Scene(view, frames, legend(CHANCE, *entries), panel, kinds_of_day(city, view))


def _is_followed(city: Workspace, forecast: Forecast) -> bool:
    """Say whether the log lasts for 15 minutes after the last arrival of the next 15."""
    return minutes_logged(city, forecast) >= 2 * MINUTES - 1


def _liveliest(city: Workspace, view: ForecastView, forecast: Forecast) -> str:
    """Of the busiest places, the one from which most can be seen to spread."""
    stats = view.window(city).stats()
    near = stats["ap"].isin(city.places(view.by).labels[in_opening_sight(city, view.by)])
    stats = stats.assign(near=near).sort_values(["near", "people"], ascending=False)

    def spread(place: str) -> float:
        chances = forecast.from_ap(place).drop(columns=[place, OFFLINE, ELSEWHERE], errors="ignore")
        return float(np.nansum(np.sqrt(chances.to_numpy())))

    return str(max(stats["ap"][:_CANDIDATES], key=spread, default=city.places(view.by).labels[0]))


def _frame(
    places: Places, origin_id: str, minute: int, chances: _Chances, actual: _Chances | None
) -> Frame:
    origin, (place, chance) = places.code(origin_id), _ranked(chances, minute)
    seen_at, share = _ranked(actual, minute) if actual else (place[:0], chance[:0])
    colour, texts = CHANCE.classes(chance * 100), [phrases.percent(p) for p in chance]
    frame = Frame(
        list(zip(chances.figures(minute), ["here", "moved on", "offline"], strict=True)),
        f"Likeliest places after {minute} min" if minute else "Just connected",
        dots=dots(place, colour, chance, _LARGEST_DOT_CHANCE, texts, HEAT),
        labels=place[: None if places.noun == "zone" else _MOST_ROWS].tolist(),
        rings=list(zip(seen_at.tolist(), sizes(share, _LARGEST_DOT_CHANCE), strict=True)),
    )
    if actual:
        frame.figures = [
            (value, f"{what}\nactual {then}")
            for (value, what), then in zip(frame.figures, actual.figures(minute), strict=True)
        ]
    for code, p, text, step in zip(
        place[:_MOST_ROWS].tolist(), chance, texts, colour, strict=False
    ):
        row = Row(places.names[code], text, p, HEAT[step], {"place": places.labels[code]})
        then = actual.at_place(code, minute) if actual else ""
        frame.rows.append(replace(row, chosen=code == origin, actual=then))
        if code != origin:
            points = arc_points(places, origin, code)
            frame.lines.append(Line(points, LEAVING, 1.5 + 7 * p**0.5, style="arc", opacity=0.9))
    if pooled := chances.pooled[minute]:
        frame.rows.append(Row(chances.pool_name(minute), phrases.percent(pooled), pooled, GREY))
    return frame


def _ranked(chances: _Chances, minute: int) -> tuple[np.ndarray, np.ndarray]:
    chance = chances.at_places[minute]
    order = np.argsort(-chance, kind="stable")[: (chance >= _LEAST_CHANCE).sum()]
    return chances.codes[order], chance[order]


def _percent(share: float, if_withheld: str = _WITHHELD) -> str:
    return if_withheld if np.isnan(share) else phrases.percent(share)


def _stack(places: Places, place: str, chances: _Chances) -> list[Component]:
    others = np.nan_to_num(chances.at_places) * (chances.codes != places.code(place))
    order = np.argsort(-others.sum(axis=0), kind="stable")
    colours = [DISTINCT[index] for index in (0, 3, 5, 4)]
    bands = [
        ("Here", HEAT[4], chances.here),
        # It lies next to Here, so that a chance of staying that becomes withheld keeps its place.
        (chances.pool_name(slice(None)), "#c3c9d3", chances.pooled),
        *(
            (places.names[chances.codes[column]], colour, others[:, column])
            for column, colour in zip(order, colours, strict=False)
        ),
        (f"Other {places.noun}s", HEAT[1], others[:, order[len(colours) :]].sum(axis=1)),
        ("Offline", "#667080", chances.offline),
    ]
    bands = [band for band in bands if (band[2] > 1e-9).any()]
    return [charts.stacked_chances(bands), keys(*(key("dot", c, name) for name, c, _ in bands))]


def _basis(city: Workspace, view: ForecastView, forecast: Forecast, place: str) -> Component:
    basis, outcome = forecast.basis(place), outcome_of(city, view, forecast)
    what = "arrivals" if forecast.model == "habits" else "minutes spent"
    if basis is None:
        rests = f"It rests on {words.few_people(city)}."
    elif basis.observations:
        rests = (
            f"It rests on {basis.observations:,} {what} here, "
            f"by {city.words.of_people(basis.people)}."
        )
    else:
        rests = "It rests on no observation here."
    if outcome is None:
        then = ""
    elif not _is_followed(city, forecast):
        then = "The log ends too soon to show what happened."
    elif (arrivals := outcome.basis(place)) and arrivals.people:
        then = f"“Actual” follows the {arrivals.observations:,} arrivals of the next 15 minutes"
        then += f". A share is withheld if it is of {words.few_people(city)}, "
        then += "or if so small a one could be worked out from it."
    else:
        then = "Too few connected here in the next 15 minutes to show what they did."
    return hint(f"{rests} {then}")


def _matrix(places: Places, forecast: Forecast, view: ForecastView, place: str) -> Component:
    matrix = forecast.matrix(place, view.step)
    rows = [
        [
            button(f"{number} {places.name_of(ap)}", {"place": ap}, title=places.name_of(ap)),
            *map(_cell, chances),
        ]
        for number, (ap, *chances) in enumerate(matrix.itertuples(), 1)
    ]
    header = ["From, to", *(str(number + 1) for number in range(len(matrix))), "else", "off"]
    return section(
        "Transition matrix, in %",
        choice(view, "step", "Minutes", {minutes: f"Over {minutes} min" for minutes in (1, 5, 15)}),
        table(header, rows, "matrix"),
        hint(
            "A row is someone who has just connected. Else is any other place; off is offline."
            + " A dash is withheld, and counted under else." * bool(matrix.isna().any(axis=None))
        ),
    )


def _cell(chance: float) -> Component:
    if np.isnan(chance):
        return html.Td("–", title="Withheld", style={"--share": 0})
    return html.Td(f"{100 * chance:.0f}" if chance else "·", style={"--share": chance**0.6})
