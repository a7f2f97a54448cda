"""One person: the chances spreading from a place, beside what those who connected there did."""

from dataclasses import dataclass, replace

import numpy as np
from dash import html
from dash.development.base_component import Component

from urmove.common.arrays import Floats, Ints
from urmove.dashboard.pages.forecast.shared import (
    ACTUAL_KEY,
    KIND_KEYS,
    forecast_of,
    kinds_of_day,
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


@dataclass(frozen=True)
class _Chances:
    """From minute 0."""

    codes: Ints  # of the columns of `at_places`
    at_places: Floats
    here: Floats
    offline: Floats
    pooled: Floats
    withheld: int

    @staticmethod
    def of(forecast: Forecast, places: Places, place: str) -> _Chances:
        ahead = forecast.from_ap(place)
        states, codes = ahead.columns, places.labels.get_indexer(ahead.columns)
        chances = np.vstack([states == place, ahead.to_numpy()])
        here, offline, pooled = (
            chances[:, states == state].sum(axis=1) for state in (place, OFFLINE, ELSEWHERE)
        )
        at_places, withheld = chances[:, codes >= 0], ahead.attrs[WITHHELD]
        return _Chances(codes[codes >= 0], at_places, here, offline, pooled, withheld)

    def figures(self, minute: int) -> list[float]:
        """Here, moved on and offline; NaN for what may be hidden in the pool."""
        here, offline = self.here[minute], self.offline[minute]
        if self.pooled[minute] > 0.2:
            here, offline = here or np.nan, offline or np.nan
        return [here, round(1 - here - offline, 9), offline]


def scene(city: Workspace, view: ForecastView) -> Scene:
    forecast, places = forecast_of(city, view), city.places(view.by)
    place = view.place or _liveliest(city, view, forecast)
    view, chances = replace(view, place=place), _Chances.of(forecast, places, place)
    if np.isnan(chances.here).any():
        text = f"At {places.name_of(place)}, this forecast would rest on {words.few_people(city)}."
        return Scene(view, [Frame([], notice=privacy_notice(city, view, text, urgent=True))])
    outcome = outcome_of(city, view, forecast)
    arrivals = outcome and outcome.basis(place)
    is_known = arrivals and arrivals.people
    actual = _Chances.of(outcome, places, place) if outcome and is_known else None

    notice = None
    if chances.withheld:
        text = f"Pooled: {chances.withheld:,} destinations that rest on {words.few_people(city)}."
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
    happened = dict(zip(seen_at.tolist(), map(phrases.percent, share), strict=True))
    colour, texts = CHANCE.classes(chance * 100), [phrases.percent(p) for p in chance]
    frame = Frame(
        [
            (_percent(p), what)
            for p, what in zip(
                chances.figures(minute), ["here", "moved on", "offline"], strict=True
            )
        ],
        f"Likeliest places after {minute} min" if minute else "Just connected",
        dots=dots(place, colour, chance, _LARGEST_DOT_CHANCE, texts, HEAT),
        labels=place[: None if places.noun == "zone" else _MOST_ROWS].tolist(),
        rings=list(zip(happened, sizes(share, _LARGEST_DOT_CHANCE), strict=True)),
    )
    if actual:
        frame.figures = [
            (value, f"{what}\nactual {_percent(then)}")
            for (value, what), then in zip(frame.figures, actual.figures(minute), strict=True)
        ]
    for code, p, text, step in zip(
        place[:_MOST_ROWS].tolist(), chance, texts, colour, strict=False
    ):
        row = Row(places.names[code], text, p, HEAT[step], {"place": places.labels[code]})
        then = happened.get(code, "–") if actual else ""
        frame.rows.append(replace(row, chosen=code == origin, actual=then))
        if code != origin:
            points = arc_points(places, origin, code)
            frame.lines.append(Line(points, LEAVING, 1.5 + 7 * p**0.5, style="arc", opacity=0.9))
    if pooled := chances.pooled[minute]:
        row = Row("Elsewhere (pooled)", phrases.percent(pooled), pooled, GREY)
        frame.rows.append(replace(row, actual="–" if actual else ""))
    return frame


def _ranked(chances: _Chances, minute: int) -> tuple[np.ndarray, np.ndarray]:
    chance = chances.at_places[minute]
    order = np.argsort(-chance, kind="stable")[: (chance >= _LEAST_CHANCE).sum()]
    return chances.codes[order], chance[order]


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else phrases.percent(share)


def _stack(places: Places, place: str, chances: _Chances) -> list[Component]:
    others = chances.at_places * (chances.codes != places.code(place))
    order = np.argsort(-others.sum(axis=0), kind="stable")
    colours = [DISTINCT[index] for index in (0, 3, 5, 4)]
    bands = [
        ("Here", HEAT[4], chances.here),
        *(
            (places.names[chances.codes[column]], colour, others[:, column])
            for column, colour in zip(order, colours, strict=False)
        ),
        (f"Other {places.noun}s", HEAT[1], others[:, order[len(colours) :]].sum(axis=1)),
        ("Elsewhere (pooled)", "#c3c9d3", chances.pooled),
        ("Offline", "#667080", chances.offline),
    ]
    bands = [band for band in bands if band[2].max() > 1e-9]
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
    elif (arrivals := outcome.basis(place)) and arrivals.people:
        then = f"“Actual” follows the {arrivals.observations:,} arrivals of the next 15 minutes"
        then += f"; a dash stands for {words.few_people(city)}."
    else:
        then = "Too few connected here in the next 15 minutes to show what they did."
    return hint(f"{rests} {then}")


def _matrix(places: Places, forecast: Forecast, view: ForecastView, place: str) -> Component:
    matrix = forecast.matrix(place, view.step).fillna(0)
    rows = [
        [
            button(f"{number} {places.name_of(ap)}", {"place": ap}, title=places.name_of(ap)),
            *(html.Td(f"{100 * p:.0f}" if p else "·", style={"--share": p**0.6}) for p in chances),
        ]
        for number, (ap, *chances) in enumerate(matrix.itertuples(), 1)
    ]
    header = ["From, to", *(str(number + 1) for number in range(len(matrix))), "else", "off"]
    return section(
        "Transition matrix, in %",
        choice(view, "step", "Minutes", {minutes: f"Over {minutes} min" for minutes in (1, 5, 15)}),
        table(header, rows, "matrix"),
        hint("A row is someone who has just connected. Else is any other place; off is offline."),
    )
