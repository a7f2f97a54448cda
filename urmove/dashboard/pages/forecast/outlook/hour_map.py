"""The map of each hour: the counts expected, what then happened, and the limits passed."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.common.arrays import Flags, Ints
from urmove.dashboard.pages.forecast.outlook.limits import CHANCE_COLOURS, codes_of_limits
from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.pages.forecast.shared import ACTUAL_KEY
from urmove.dashboard.pages.trends.selection import noun_of
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.frames import Frame, Notice, Row, dots, sizes
from urmove.dashboard.ui.widgets import key, legend
from urmove.output.colours import FLOW, GREY, people_scale
from urmove.output.outlook_hours import Hours
from urmove.output.selection import Selection
from urmove.workspace import Workspace

MOST_DOTS = 36_000  # All the frames come in one answer, so they share this many.
_MOST_ROWS = 5
_MOST_PINS = 50


def draw(
    city: Workspace, view: OutlookView, selection: Selection, hours: Hours, over: pd.DataFrame
) -> tuple[list[Frame], list[Component]]:
    series, noun, counted = view.series(city), noun_of(city, view), selection.words.counted
    places, privacy = series.places, series.privacy
    has_figures = np.asarray(np.isfinite(hours.expected).any(axis=1))
    drawn = _busiest(hours, has_figures, selection.codes[:1])
    scale = people_scale(
        f"{counted.capitalize()} expected in the hour", hours.expected.ravel(), privacy.min_people
    )
    most = float(np.nanmax(hours.expected, initial=1))
    # Published figures must not tell a place with few people from one with none.
    has_rings = privacy.withholds and not privacy.blurs
    notice = None
    if len(drawn) < has_figures.sum():
        notice = Notice(f"The map has the {len(drawn):,} busiest {noun}s. The download has all.")
    pins = _pins(city, view, over)
    chosen = [] if view.outline else selection.codes.tolist()
    outline = outlines.rings_of(outlines.from_text(view.outline)) if view.outline else []
    frames = []
    for hour, time in enumerate(hours.times):
        every = hours.expected[:, hour]
        codes = drawn if has_rings else drawn[np.isfinite(every[drawn])]
        codes = codes[np.argsort(-every[codes], kind="stable")]
        expected, low, high, actual = (
            of[codes, hour] for of in (hours.expected, hours.low, hours.high, hours.actual)
        )
        colour = scale.classes(expected)
        tips = [
            _tip(*figures) or privacy.few_people.capitalize()
            for figures in np.column_stack([expected, low, high, actual]).tolist()
        ]
        has_actual, shown = np.isfinite(actual).any(), int(np.isfinite(every).sum())
        rows = [
            Row(
                places.names[code],
                f"{count:,.0f}",
                count / most,
                scale.colours[step],
                {"clicked": places.labels[code]},
                chosen=code in chosen,
                actual=("–" if np.isnan(then) else f"{then:,.0f}") if has_actual else "",
            )
            for code, count, step, then in zip(
                codes[: min(_MOST_ROWS, shown)].tolist(), expected, colour, actual, strict=False
            )
        ]
        total = f"{np.nansum(every):,.0f}" if shown else "–"
        seen, marked = actual > 0, pins.get(time, {})
        frames.append(
            Frame(
                [(total, f"{counted} expected, summed over {shown:,} {noun}{'s' * (shown != 1)}")],
                f"Busiest at {time:%H:%M}",
                rows,
                dots(codes, colour, expected, most, tips, scale.colours),
                labels=list(dict.fromkeys([*chosen, *marked]))[:_MOST_ROWS],
                pins=[
                    *((code, "", FLOW) for code in chosen if code not in marked),
                    *((code, "!", shade) for code, shade in list(marked.items())[:_MOST_PINS]),
                ],
                rings=list(zip(codes[seen].tolist(), sizes(actual[seen], most), strict=True)),
                outline=outline,
                notice=notice,
                label=f"{time:%a} {time.day} {time:%b, %H:%M}",
            )
        )
    entries = [ACTUAL_KEY] * any(frame.rings for frame in frames)
    if has_rings and np.isnan(hours.expected[drawn]).any():
        entries.append(key("ring", GREY, privacy.few_people.capitalize()))
    for chance, word in {"likely": "Likely", "possible": "Possibly"}.items():
        if (over["chance"] == chance).any():
            entries.append(key("dot", CHANCE_COLOURS[chance], f"{word} over a limit"))
    return frames, legend(scale, *entries)


def _busiest(hours: Hours, has_figures: Flags, chosen: Ints) -> Ints:
    totals = np.nansum(hours.expected, axis=1)
    totals[chosen] = np.inf
    order = np.argsort(-totals, kind="stable")
    return order[has_figures[order]][: MOST_DOTS // len(hours.times)]


def _tip(expected: float, low: float, high: float, actual: float) -> str:
    if np.isnan(expected):
        return ""
    tip = f"{expected:,.0f} ({low:,.0f} to {high:,.0f})"
    return tip if np.isnan(actual) else f"{tip}, actual {actual:,.0f}"


def _pins(
    city: Workspace, view: OutlookView, over: pd.DataFrame
) -> dict[pd.Timestamp, dict[int, str]]:
    """For each hour, the colour of each place to mark. Likely outranks possible."""
    pins: dict[pd.Timestamp, dict[int, str]] = {}
    if over.empty:
        return pins
    codes = codes_of_limits(city, view.by)
    for by, ap, time, chance in over.sort_values("chance")[["by", "ap", "time", "chance"]].values:
        for code in codes.get((by, ap), []):
            pins.setdefault(time, {}).setdefault(code, CHANCE_COLOURS[chance])
    return pins
