"""A report's chart of how many there were in each step of its period."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from urmove.common.clock import DAY_US, HOUR_US, MINUTE_US
from urmove.output import phrases
from urmove.output.colours import FLOW
from urmove.output.report.blocks import Finding, Section, note
from urmove.output.report.subject import Subject
from urmove.trends.count_window import CountWindow
from urmove.workspace import stored_series

_STEPS = {15 * MINUTE_US: "quarter of an hour", HOUR_US: "hour", DAY_US: "24 hours"}
_MOST_STEPS = 800
_LONGEST_GAP_DAYS = 366
_SHORTENED_GAP_STEPS = 3


@dataclass
class Columns:
    kind: ClassVar[str] = "columns"
    title: str
    bars: list[tuple[float, float]]  # the step of each, and its share of the tallest
    steps: float
    ticks: list[tuple[float, str]]
    tallest: str
    colour: str = FLOW


def course(subject: Subject) -> Section | None:
    city, window, people = subject.city, subject.window, subject.words.people
    first, last = city.limits(*subject.brief.period)
    length_us = (last - first).total_seconds() * 1e6
    series = stored_series(city)
    finest_us = 0 if city.has_log else HOUR_US if series.has_hours else DAY_US
    fitting = (step for step in _STEPS if step >= finest_us and length_us / step <= _MOST_STEPS)
    step_us = next(fitting, DAY_US)
    if step_us == DAY_US and isinstance(window, CountWindow):
        curve, step, has_clock = window.by_day().dropna(), "day", False
    else:
        curve, step, has_clock = window.curve(step_us).dropna(), _STEPS[step_us], True
    if length_us > _LONGEST_GAP_DAYS * DAY_US:
        days = curve.index.tz_localize(None).to_numpy("datetime64[D]").astype(int)
        curve = curve[np.isin(days, series.days) | (curve > 0)]
    if len(curve) < 3:
        return None
    # Years of silence after a stray old row would squeeze all the data into a corner.
    gaps = np.diff((curve.index - curve.index[0]) / pd.Timedelta(microseconds=step_us), prepend=0)
    is_shortened = gaps * step_us > _LONGEST_GAP_DAYS * DAY_US
    offset = np.where(is_shortened, _SHORTENED_GAP_STEPS, gaps).cumsum()
    ticks = np.unique(np.linspace(0, len(curve), 6, endpoint=False).astype(int))
    form = "%d %b %Y" if step_us == DAY_US else "%H:%M" if length_us <= DAY_US else "%a %d %b %H:%M"
    form = "%a %d %b" if step_us < DAY_US and length_us > 7 * DAY_US else form
    peak, peak_time = subject.count(curve.max()), pd.Timestamp(curve.idxmax())
    title = f"{people.capitalize()} in each {step}"
    chart = Columns(
        title + ("" if city.has_log else ", at the counters that had data"),
        list(zip(offset, curve / max(curve.max(), 1), strict=True)),
        offset[-1] + 1,
        [(offset[at], curve.index[at].strftime(form)) for at in ticks],
        peak,
    )
    when = f"began at {peak_time:%H:%M} on" if has_clock else "was"
    finding = Finding(
        f"The busiest {step} {when} {phrases.day(peak_time)}, with {peak} {people}.",
        f"The next busiest had {subject.count(curve.nlargest(2).iloc[1])}. "
        + (subject.who_is_counted if city.has_log else phrases.SUM_OF_COUNTERS),
    )
    shortened = note("A gap of over a year is shortened." * bool(is_shortened.any()))
    return Section("When they came", finding, [chart, shortened])
