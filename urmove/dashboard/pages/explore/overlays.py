"""Explore: density, duration, language, age and gender at each place."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.common.arrays import Flags, Floats, Ints
from urmove.dashboard.pages.explore.estimates import factor_in_use
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import estimated_people, words
from urmove.dashboard.ui.frames import (
    UNKNOWN_COLOUR,
    Frame,
    Notice,
    Row,
    Scene,
    dots,
    nobody_notice,
    privacy_notice,
    withheld_keys,
)
from urmove.dashboard.ui.place_panel import FLOW_KEYS, place_lines, place_panel, timeout_hint
from urmove.dashboard.ui.scales import Scales, scales_for
from urmove.dashboard.ui.widgets import hint, key, legend
from urmove.output import phrases
from urmove.output.colours import AGE, DISTINCT, GENDER, GREY, Scale
from urmove.privacy import WITHHELD
from urmove.trends.people_factor import PeopleFactor
from urmove.trends.series import WHOLE
from urmove.workspace import Workspace

_MOST_ROWS = 8


class Overlay(NamedTuple):
    """Arrays and lists follow the rows of the stats."""

    scale: Scale
    colour: Ints
    texts: list[str]
    ranking: str  # It may have {people} in it.
    rank_by: Floats  # NaN for places that are not in the ranking


def scene(city: Workspace, view: QuestionView) -> Scene:
    picture, entries = draw(city, view)
    return Scene(view, [picture], entries(), place_panel(city, view))


def frame(city: Workspace, view: QuestionView) -> Frame:
    return draw(city, view)[0]


def _legend(city: Workspace, picture: Frame, scale: Scale) -> list[Component]:
    extra = withheld_keys(city)
    if UNKNOWN_COLOUR in picture.dots.colour:
        extra.append(key("dot", GREY, "Not known"))
    entries = legend(scale, *extra, *(FLOW_KEYS if picture.lines else []))
    return [*entries, hint(f"Larger dots hold more {city.words.people}.")]


def draw(
    city: Workspace, view: QuestionView, listed: Flags | None = None
) -> tuple[Frame, Callable[[], list[Component]]]:
    """The frame, and what makes its legend. `listed` limits the ranking to some places."""
    window, scales = view.window(city), scales_for(city, view)
    stats, places = window.stats(), window.places
    factor = factor_in_use(city, view)
    overlay = (
        _estimated(stats, scales, factor) if factor else _OVERLAYS[view.overlay](stats, scales)
    )
    place, people = places.labels.get_indexer(stats["ap"]), _floats(stats["people"])
    tips = [
        words.few_people(city).capitalize()
        if np.isnan(count)
        else " · ".join(
            filter(None, [text * (view.overlay != "density"), city.words.of_people(count)])
        )
        for count, text in zip(people.tolist(), overlay.texts, strict=True)
    ]
    if factor:
        tips = [
            f"{text} {estimated_people.label(factor)} · {tip} logged" if text else tip
            for text, tip in zip(overlay.texts, tips, strict=True)
        ]
    gaps = _gaps(stats)
    tips = [" · ".join(filter(None, parts)) for parts in zip(tips, gaps, strict=True)]
    ranked = np.argsort(-overlay.rank_by, kind="stable")[: np.isfinite(overlay.rank_by).sum()]
    ranked = ranked if listed is None else ranked[listed[place[ranked]]]
    rows = [
        Row(
            places.names[place[row]],
            overlay.texts[row],
            float(overlay.rank_by[row] / max(overlay.rank_by[ranked[0]], 1e-9)),
            overlay.scale.colours[overlay.colour[row]],
            {"place": places.labels[place[row]]},
            gaps[row],
            chosen=places.labels[place[row]] == view.place,
        )
        for row in ranked[:_MOST_ROWS]
    ]
    named = place[np.argsort(-people, kind="stable")].tolist() if view.by == "zone" else []
    is_sum = not city.has_log
    state = "with data" if is_sum else "shown" if city.privacy.blurs else "in use"
    picture = Frame(
        [
            (
                words.count(window.people(), city),
                city.words.people + ", summed" * is_sum + " logged" * bool(factor),
            ),
            (f"{len(stats):,}", f"{places.noun}s {state}"),
        ],
        overlay.ranking.format(people=city.words.people),
        rows,
        dots(place, overlay.colour, people, scales.most_people, tips, overlay.scale.colours),
        place_lines(city, view, window.flows()) if view.place and city.has_log else [],
        named,
        notice=_notice(city, view, stats),
    )
    note = timeout_hint(city, stats) if view.overlay == "duration" else []
    note += [hint(phrases.SUM_OF_COUNTERS)] * is_sum
    return picture, lambda: [*_legend(city, picture, overlay.scale), *note]


def _gaps(stats: pd.DataFrame) -> list[str]:
    """A counter's sum is too low if it has data for only a part of the window."""
    if "coverage" not in stats:
        return [""] * len(stats)
    return [
        f"data for {min(share, 0.99):.0%} of the time" if share < WHOLE else ""
        for share in stats["coverage"].tolist()
    ]


def _notice(city: Workspace, view: QuestionView, stats: pd.DataFrame) -> Notice | None:
    if stats.empty:
        return nobody_notice(city, view)
    if not (withheld := stats.attrs[WITHHELD]):
        return None
    noun = city.places(view.by).noun
    text = f"No figures for {withheld:,} of {len(stats):,} {noun}s, with {words.few_people(city)}."
    return privacy_notice(city, view, text, urgent=withheld > 0.6 * len(stats))


def _density(stats: pd.DataFrame, scales: Scales) -> Overlay:
    people = _floats(stats["people"])
    texts = _texts(people, "{:,.0f}".format)
    return Overlay(scales.people, scales.people.classes(people), texts, "Most {people}", people)


def _estimated(stats: pd.DataFrame, scales: Scales, factor: PeopleFactor) -> Overlay:
    people, label = _floats(stats["people"]) * factor.factor, estimated_people.label(factor)
    scale = scales.estimated_people(label.capitalize(), factor.factor)
    texts = _texts(people, "≈{:,.0f}".format)
    return Overlay(scale, scale.classes(people), texts, label.capitalize(), people)


def _duration(stats: pd.DataFrame, scales: Scales) -> Overlay:
    seconds = _floats(stats["mean_duration_s"])
    colour = scales.duration.classes(seconds / 60)
    texts = [
        "" if np.isnan(length_s) else phrases.visit_length(length_s, share)
        for length_s, share in zip(seconds.tolist(), stats["timeout_share"].tolist(), strict=True)
    ]
    return Overlay(scales.duration, colour, texts, "Longest mean visits", seconds)


def _trip_ends(name: str, stats: pd.DataFrame, scales: Scales) -> Overlay:
    trips, scale = _floats(stats[name]), scales.trip_ends(name)
    texts = _texts(trips, lambda count: f"{count:,.0f} {name}")
    return Overlay(scale, scale.classes(trips), texts, f"Most {name}", trips)


def _age(stats: pd.DataFrame, _scales: Scales) -> Overlay:
    years = _floats(stats["mean_age"])
    texts = _texts(years, "{:.0f} years".format)
    return Overlay(AGE, AGE.classes(years), texts, "Oldest crowds", years)


def _language(stats: pd.DataFrame, scales: Scales) -> Overlay:
    names = [*map(phrases.language_name, scales.languages), "Another"]
    scale = Scale("Main language", [*DISTINCT[: len(names) - 1], "#9c6b4a"], names)
    main = stats["main_language"]
    colour = pd.Index(scales.languages, dtype="str").get_indexer(main) % len(names)
    colour[main.isna()] = UNKNOWN_COLOUR
    texts = [phrases.language_name(code) if code else "" for code in main.fillna("")]
    unusual = np.where(colour > 0, _floats(stats["people"]), np.nan)
    return Overlay(scale, colour, texts, f"Where it is not {names[0]}", unusual)


def _gender(stats: pd.DataFrame, _scales: Scales) -> Overlay:
    women, men = _floats(stats["women"]), _floats(stats["men"])
    share = women / np.where(women + men > 0, women + men, np.nan)
    by_share = np.select([share >= 0.65, share > 0.55, share >= 0.45, share > 0.35], range(4), 4)
    # Where a count is withheld, the majority can still be named.
    named = pd.Index(["", "women", "even", "men"]).get_indexer(stats["main_gender"])
    colour = np.where(np.isnan(share), named, by_share)
    texts = [
        (GENDER.labels[step] if step >= 0 else "")
        if np.isnan(part)
        else f"{max(part, 1 - part):.0%} {'women' if part >= 0.5 else 'men'}"
        for part, step in zip(share.tolist(), colour.tolist(), strict=True)
    ]
    return Overlay(GENDER, colour, texts, "Largest majorities", np.abs(women - men))


def _floats(column: pd.Series) -> Floats:
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def _texts(values: Floats, write: Callable[[float], str]) -> list[str]:
    return ["" if np.isnan(value) else write(value) for value in values.tolist()]


_OVERLAYS: dict[str, Callable[[pd.DataFrame, Scales], Overlay]] = {
    "density": _density,
    "duration": _duration,
    "departures": partial(_trip_ends, "departures"),
    "arrivals": partial(_trip_ends, "arrivals"),
    "language": _language,
    "age": _age,
    "gender": _gender,
}
