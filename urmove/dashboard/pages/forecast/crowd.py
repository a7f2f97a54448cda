"""The whole crowd: how many at each place, beside how many there then were."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash.development.base_component import Component

from urmove.common.arrays import Floats
from urmove.dashboard.pages.forecast.shared import (
    ACTUAL_KEY,
    forecast_of,
    minutes_logged,
    outcome_of,
)
from urmove.dashboard.pages.forecast.view import ForecastView
from urmove.dashboard.ui import charts, words
from urmove.dashboard.ui.frames import (
    Frame,
    Row,
    Scene,
    dots,
    nobody_notice,
    privacy_notice,
    sizes,
    withheld_keys,
)
from urmove.dashboard.ui.opening import in_opening_sight
from urmove.dashboard.ui.widgets import heading, hint, key, keys, legend, section
from urmove.forecast.model import MINUTES
from urmove.forecast.result import Forecast
from urmove.output.colours import FLOW, HEAT, Scale, people_scale
from urmove.workspace import Workspace

_MOST_ROWS = 8


def scene(city: Workspace, view: ForecastView) -> Scene:
    forecast, places = forecast_of(city, view), city.places(view.by)
    now = forecast_of(city, view, "stay").crowd().to_numpy()[0]
    expected, outcome = np.vstack([now, forecast.crowd()]), outcome_of(city, view, forecast)
    logged = max(minutes_logged(city, forecast), 0)
    actual = np.vstack([now, outcome.crowd()[:logged]]) if outcome and logged else None
    scale = people_scale(f"{city.words.people.capitalize()} expected", now, city.min_people)
    most = np.nanmax(now, initial=10)
    busiest = ((np.nan_to_num(now) + 1) * in_opening_sight(city, view.by)).argmax()
    place = view.place or places.labels[busiest]
    view = replace(view, place=place)
    frames = [
        _frame(
            city,
            view,
            minute,
            expected[minute],
            _pick(actual, minute) if minute <= logged else None,
            scale,
            most,
        )
        for minute in range(len(expected))
    ]
    withheld_key = withheld_keys(city)
    entries = legend(scale, *[ACTUAL_KEY] * (actual is not None), *withheld_key)
    if not forecast.has_interval:
        entries.append(hint("Of those connected at the start. Newcomers are not counted."))
    code = places.code(place)
    panel = [
        heading(places.name_of(place), [f"The crowd from {forecast.at:%H:%M}"], None),
        _course(city, forecast, place, expected[:, code], _pick(actual, np.s_[:, code])),
    ]
    if outcome and logged < MINUTES:
        ending = f"The log ends at {city.newest:%H:%M}, so there is no actual count after that."
        panel.append(hint(ending))
    return Scene(view, frames, entries, panel)


def _pick(values: Floats | None, index: Any) -> Floats | None:
    return None if values is None else values[index]


def _frame(
    city: Workspace,
    view: ForecastView,
    minute: int,
    expected: Floats,
    actual: Floats | None,
    scale: Scale,
    most: float,
) -> Frame:
    places, noun = city.places(view.by), city.words.people
    place = np.flatnonzero(city.privacy.has_row(expected))
    place = place[np.argsort(-expected[place], kind="stable")]
    people, colour = expected[place], scale.classes(expected[place])
    shown = place[: np.isfinite(people).sum()]
    then = [""] * len(shown) if actual is None else [words.count(n, city) for n in actual[shown]]
    tips = [
        f"{city.words.of_people(n)} expected" + (text and f", actual {text}")
        for n, text in zip(people, then, strict=False)
    ]
    tips += [words.few_people(city).capitalize()] * (len(place) - len(shown))
    notice = None if len(place) else nobody_notice(city, view)
    if withheld := len(place) - len(shown):
        text = f"No figures for {withheld:,} {places.noun}s, with {words.few_people(city)}."
        notice = privacy_notice(city, view, text, urgent=len(shown) < min(10, withheld / 5))
    rows = [
        Row(
            places.names[code],
            f"{n:,.0f}",
            n / most,
            HEAT[step],
            {"place": places.labels[code]},
            chosen=places.labels[code] == view.place,
            actual=text,
        )
        for code, n, step, text in zip(shown[:_MOST_ROWS], people, colour, then, strict=False)
    ]
    actual = 0 * expected if actual is None else actual
    seen = np.flatnonzero(actual > 0)
    return Frame(
        [(f"{np.nansum(people):,.0f}", f"{noun}, at the {len(shown):,} {places.noun}s shown")],
        f"Most {noun} after {minute} min" if minute else f"Most {noun} now",
        rows,
        dots(place, colour, people, most, tips, scale.colours),
        labels=shown.tolist() if view.by == "zone" else [],
        rings=list(zip(seen.tolist(), sizes(actual[seen], most), strict=True)),
        notice=notice,
    )


def _course(
    city: Workspace, forecast: Forecast, place: str, expected: Floats, actual: Floats | None
) -> Component:
    minutes, traces = range(len(expected)), []
    entries = [key("line", FLOW, "Forecast")]
    if forecast.has_interval:
        low, high = ([expected[0], *end[place]] for end in forecast.crowd_interval())
        traces = charts.band("80%", FLOW, minutes, low, high, ".0f")
        entries.append(key("line", FLOW + "44", "80% interval", 10))
    traces.append(charts.line("Forecast", FLOW, minutes, expected, ".0f"))
    if actual is not None:
        logged = minutes[: len(actual)]
        traces.append(charts.line("Actual", HEAT[3], logged, actual, ".0f", mode="lines+markers"))
        entries.append(key("line", HEAT[3], "Actual"))
    gaps = any(None in trace["y"] for trace in traces if "fill" not in trace)
    return section(
        f"{city.words.people.capitalize()} connected",
        charts.chart("crowd-course", traces, 220, charts.MINUTES_AHEAD, {}),
        keys(*entries),
        *[hint(f"A gap stands for {words.few_people(city)}.")] * gaps,
    )
