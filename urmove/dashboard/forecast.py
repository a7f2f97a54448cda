"""Forecast: one person's chances, or the whole crowd, over minutes 0 to 15."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard import charts, words
from urmove.dashboard.frames import (
    Frame,
    Line,
    Notice,
    Row,
    Scene,
    arc_points,
    dots,
    nobody_notice,
    privacy_notice,
)
from urmove.dashboard.opening import opening_view
from urmove.dashboard.scales import CHANCE, DISTINCT, GREY, HEAT, LEAVING, people_scale
from urmove.dashboard.view import View
from urmove.dashboard.widgets import heading, hint, key, keys, legend, section
from urmove.forecast.result import ELSEWHERE, OFFLINE, Forecast
from urmove.privacy import WITHHELD
from urmove.store.places import Places
from urmove.workspace import Workspace

MODEL_NAMES = {"markov": "Markov", "stay": "Stay", "hindsight": "Hindsight"}
MODEL_NOTES = {
    "markov": "One matrix for each minute, from the last minutes and this time on earlier days.",
    "stay": "The baseline: nobody moves.",
    "hindsight": "A replay, not a forecast: it uses what people then did.",
}
_MOST_ROWS = 6
_CANDIDATES = 12
_LEAST_CHANCE = 0.001


def scene(city: Workspace, view: View) -> Scene:
    at, _ = view.span(city.timezone)
    forecast = _forecast(city, city.places(view.by), at, at.fold, view.model, view.by)
    if view.subject == "crowd":
        return _crowd(city, view, forecast)
    view = replace(view, place=view.place or _liveliest(city, view, forecast))
    return _person(city, view, forecast)


@lru_cache(maxsize=16)
def _forecast(
    city: Workspace, _version: Places, at: datetime, _fold: int, model: str, by: str
) -> Forecast:
    return city.forecast(at, model, by=by)


def _liveliest(city: Workspace, view: View, forecast: Forecast) -> str:
    """Of the busiest places, the one from which most can be seen to spread."""
    stats = view.window(city).stats().sort_values("people", ascending=False, kind="stable")

    def spread(place: str) -> float:
        chances = forecast.from_ap(place).drop(columns=[place, OFFLINE, ELSEWHERE], errors="ignore")
        return float(np.sqrt(chances.to_numpy()).sum())

    return str(max(stats["ap"][:_CANDIDATES], key=spread, default=city.places(view.by).labels[0]))


def _person(city: Workspace, view: View, forecast: Forecast) -> Scene:
    assert view.place is not None
    places, table = city.places(view.by), forecast.from_ap(view.place)
    origin, withheld = places.code(view.place), table.attrs[WITHHELD]
    table = table.reindex(range(len(table) + 1), fill_value=0)
    table.loc[0, view.place] = 1
    pooled = table.get(ELSEWHERE, 0 * table[OFFLINE])
    at_places = table.drop(columns=[OFFLINE, ELSEWHERE], errors="ignore")
    place = places.labels.get_indexer(at_places.columns)

    notice = None
    if withheld:
        text = (
            f"Pooled as elsewhere: {withheld:,} destinations that rest on {words.fewer_than(city)}."
        )
        notice = privacy_notice(city, view, text, urgent=pooled.iloc[-1] > 0.6)
    elif view.model != "stay" and table[view.place].iloc[-1] == 1:
        notice = Notice("Nobody was seen to leave this place, so the model keeps them here.")
    frames = []
    for minute, chances in enumerate(at_places.to_numpy()):
        stays, offline = table[view.place].iloc[minute], table[OFFLINE].iloc[minute]
        parts = {"here": stays, "moved on": max(1 - stays - offline, 0), "offline": offline}
        frame = _chances_frame(places, origin, place, chances)
        frame.figures = [(words.percent(round(chance, 9)), what) for what, chance in parts.items()]
        frame.title = f"Likeliest places after {minute} min" if minute else "Just connected"
        if pooled.iloc[minute]:
            share = pooled.iloc[minute]
            frame.rows.append(Row("Elsewhere (pooled)", words.percent(share), share, GREY))
        frames.append(replace(frame, notice=notice))
    entries = legend(CHANCE, key("line", LEAVING, "To the likeliest places"))
    panel = _person_panel(city, view, forecast, at_places, table[OFFLINE], pooled)
    return Scene(view, frames, entries, panel)


def _chances_frame(places: Places, origin: int, place: np.ndarray, chances: np.ndarray) -> Frame:
    ranked = np.argsort(-chances, kind="stable")[: (chances >= _LEAST_CHANCE).sum()]
    place, chances = place[ranked], chances[ranked]
    colour, texts = CHANCE.classes(chances * 100), [words.percent(chance) for chance in chances]
    top = range(min(len(place), _MOST_ROWS))
    return Frame(
        [],
        rows=[
            Row(
                places.names[place[i]],
                texts[i],
                chances[i],
                HEAT[colour[i]],
                {"place": places.labels[place[i]]},
                chosen=bool(place[i] == origin),
            )
            for i in top
        ],
        dots=dots(place, colour, chances, 0.15, texts, HEAT),
        lines=[
            Line(
                arc_points(places, origin, place[i]),
                LEAVING,
                1.5 + 7 * chances[i] ** 0.5,
                style="arc",
                opacity=0.9,
            )
            for i in top
            if place[i] != origin
        ],
        labels=place[: _MOST_ROWS if places.noun != "zone" else None].tolist(),
    )


def _person_panel(
    city: Workspace,
    view: View,
    forecast: Forecast,
    at_places: pd.DataFrame,
    offline: pd.Series,
    pooled: pd.Series,
) -> list[Component]:
    assert view.place is not None
    places, others = city.places(view.by), at_places.drop(columns=view.place)
    top = others.sum().nlargest(4).index
    bands = [
        ("Here", HEAT[4], at_places[view.place]),
        *(
            (places.name_of(ap), DISTINCT[c], others[ap])
            for ap, c in zip(top, (0, 3, 5, 4), strict=False)
        ),
        (f"Other {places.noun}s", HEAT[1], others.drop(columns=top).sum(axis=1)),
        ("Elsewhere (pooled)", "#c3c9d3", pooled),
        ("Offline", "#667080", offline),
    ]
    bands = [band for band in bands if band[2].max() > 1e-9]
    return [
        heading(
            places.name_of(view.place), [f"Someone who connects here at {forecast.at:%H:%M}"], None
        ),
        section(
            "Where they will be" if not forecast.is_replay else "Where people then went (replay)",
            charts.stacked_chances(bands),
            keys(*(key("dot", colour, name) for name, colour, _ in bands)),
        ),
    ]


def _crowd(city: Workspace, view: View, forecast: Forecast) -> Scene:
    places, ahead = city.places(view.by), forecast.crowd()
    now = city.forecast(forecast.at, "stay", by=view.by).crowd().to_numpy()[0]
    scale, most = people_scale("People expected", now, city), np.nanmax(now, initial=10)
    frames = []
    for minute, expected in enumerate([now, *ahead.to_numpy()]):
        place = np.flatnonzero(expected != 0)
        place = place[np.argsort(-expected[place], kind="stable")]
        people, colour = expected[place], scale.classes(expected[place])
        shown = int(np.isfinite(people).sum())
        tips = [f"{words.people(count)} expected" for count in people[:shown]]
        tips += [words.fewer_than(city).capitalize()] * (len(place) - shown)
        notice = None if len(place) else nobody_notice(opening_view(city))
        if withheld := len(place) - shown:
            text = f"No figures for {withheld:,} {places.noun}s, with {words.fewer_than(city)}."
            notice = privacy_notice(city, view, text, urgent=shown < min(10, withheld / 5))
        rows = [
            Row(
                places.names[code],
                f"{count:,.0f}",
                count / most,
                scale.colours[step],
                {"place": places.labels[code], "subject": "person"},
            )
            for code, count, step in zip(place[: min(shown, 8)], people, colour, strict=False)
        ]
        frames.append(
            Frame(
                [(f"{np.nansum(people):,.0f}", f"people, at the {shown:,} {places.noun}s shown")],
                f"Most people after {minute} min" if minute else "Most people now",
                rows,
                dots(place, colour, people, most, tips, scale.colours),
                labels=place[:shown].tolist() if view.by == "zone" else [],
                notice=notice,
            )
        )
    withheld_key = [key("ring", GREY, words.fewer_than(city).capitalize())] * (city.min_people > 1)
    note = hint("Of those connected at the start. Newcomers are not counted.")
    return Scene(replace(view, place=None), frames, [*legend(scale, *withheld_key), note])
