"""The sections that rest on the series: a trend, the effect of a change, and the outlook."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from urmove.output import phrases, sentences
from urmove.output.colours import FLOW, GREY, HEAT
from urmove.output.detours import SHUT_COLOUR
from urmove.output.outlook_hours import ABOUT_CHANCES, hours_in, limit_notes, peak_sentence, summed
from urmove.output.report.blocks import Block, Finding, Map, Section, Table, Week, note
from urmove.output.report.brief import Period
from urmove.output.report.choices import Picked
from urmove.output.report.line_chart import Band, Line, LineChart
from urmove.output.report.route_maps import backdrop
from urmove.output.report.subject import MOST_ROWS, Subject
from urmove.output.report.svg_map import LOW_HEIGHT, Dot, SvgMap
from urmove.output.selection import Selection, named_selection
from urmove.store.places import Places
from urmove.store.words import words_for
from urmove.trends.effect import Effect
from urmove.trends.trend import Trend
from urmove.workspace import stored_series

_LEAST_TREND = timedelta(days=28)
_FEWEST_DAYS_FOR_A_RANGE = 10
_CONTROL_COLOUR = "#00a884"
_MOST_CONTROLS = 3
_LEAST_SHARE_IN_HOURS = 0.75


class _Series:
    """The places that were picked, and the words for them."""

    def __init__(self, subject: Subject, picked: Picked) -> None:
        self.series = stored_series(subject.city, picked.by, picked.of)
        self.words = words_for(subject.city.manifest, self.series.of)
        self.noun = "zone" if picked.by == "zone" else self.words.place
        self.selection = self.select(picked.ids)
        self.options: dict[str, Any] = {"by": picked.by, "of": picked.of}
        self.small_print = note(
            sentences.PUBLISHED * self.series.privacy.blurs,
            "The report's filter does not apply to this section." * bool(subject.filters),
        )

    def select(self, ids: tuple[str, ...]) -> Selection:
        return named_selection(self.series.places, ids, self.noun, self.words)


def trends(subject: Subject) -> Section:
    of = _Series(subject, subject.choices.trends)
    selection, noun, counted = of.selection, of.noun, of.words.counted
    trend = subject.city.trend(*_trend_period(subject), places=selection.ids, **of.options)
    first, last = trend.days["time"].dt.date.iloc[[0, -1]]
    finding = Finding(
        sentences.answer(selection, trend, (first, last)), _spread(trend, selection, noun)
    )
    title, period = "How it is going", phrases.days(first, last)
    if pd.isna(trend.mean):
        return Section(title, finding, [], period)
    step = subject.brief.trend_step or sentences.suited_step(len(trend.days))
    line = trend.line(step)
    estimated = line["count"].where(sentences.is_estimated(line))
    lines = [
        Line("A year before", GREY, line["year_before"], 1.2),
        Line("This period", FLOW, line["count"]),
        Line("Partly estimated", HEAT[3], estimated, 5, is_dots=True),
    ]
    chart_title = f"{counted.capitalize()} a day" + f", by {step}" * (step != "day")
    blocks: list[Block | None] = [LineChart(chart_title, line["time"], step, lines)]
    if len(selection.codes) > 1:
        blocks.append(_trend_table(trend.places, noun, counted))
    if of.series.has_hours and _holds_most(trend):
        about = f"The mean over {phrases.days(*trend.week.attrs['days'])}, without holidays."
        blocks.append(Week(f"{counted.capitalize()} in each hour of the week", trend.week, about))
    return Section(title, finding, [*blocks, of.small_print], period)


def _holds_most(trend: Trend) -> bool:
    """Quiet hours are withheld one by one, which can leave too little of a week to show it."""
    day = trend.week.sum(axis=1, min_count=1).mean()
    return bool(day >= _LEAST_SHARE_IN_HOURS * trend.mean)


def _trend_period(subject: Subject) -> Period:
    """A short period has no trend, so it is taken with the weeks that led up to it."""
    if subject.brief.trend_period:
        return subject.brief.trend_period
    start, end = subject.brief.period
    first, last = subject.city.limits(start, end)
    return start and min(first, last - _LEAST_TREND), end


def _spread(trend: Trend, selection: Selection, noun: str) -> str:
    days, doubts = trend.days, []
    counts, before = days["count"].dropna(), days["year_before"]
    changes = (100 * (days["count"] / before.where(before > 0) - 1)).dropna()
    if len(changes) >= _FEWEST_DAYS_FOR_A_RANGE:
        low, high = map(sentences.signed_percent, changes.quantile([0.1, 0.9]))
        doubts.append(
            f"On eight days in ten, the change lay between {low} and {high}. It compares the same "
            f"weekdays, and only {noun}s that have data in both years."
        )
    elif len(counts) >= _FEWEST_DAYS_FOR_A_RANGE:
        low, high = map(sentences.amount, counts.quantile([0.1, 0.9]))
        doubts.append(f"Eight days in ten lay between {low} and {high}.")
    elif len(counts) > 1:
        low, high = map(sentences.amount, (counts.min(), counts.max()))
        doubts.append(f"It rests on only {len(counts)} days, which ranged from {low} to {high}.")
    else:
        doubts.append("There are too few days to say what is usual.")
    doubts += [sentences.small_print(selection, trend, noun), sentences.estimated_days(days, noun)]
    return " ".join(filter(None, doubts))


def _trend_table(places: pd.DataFrame, noun: str, counted: str) -> Table:
    listed = places.dropna(subset="count").nlargest(MOST_ROWS, "count")
    columns = {
        f"The busiest {noun}s": listed["name"],
        f"{counted.capitalize()} a day": listed["count"].map(sentences.amount),
        "On a year before": listed["change_percent"].map(
            sentences.signed_percent, na_action="ignore"
        ),
        "Days with data": listed["coverage"].map("{:.0%}".format),
    }
    table = pd.DataFrame(columns).dropna(axis=1, how="all").fillna("–")
    return Table(list(table), table.to_numpy().tolist())


def effect(subject: Subject) -> Section:
    study = subject.choices.effect
    assert study
    of = _Series(subject, study.places)
    found = subject.city.effect(study.places.ids, str(study.on), study.days, **of.options)
    title = "Whether the change worked"
    asked = f"{of.selection.name}, {sentences.study_period(found)}"
    if found.reason:
        return Section(title, Finding(f"{asked}: the study has no answer.", str(found)), [])
    earlier, source = sentences.earlier_findings(found)
    doubts = f"The same study was also run before the change. {earlier} {source}"
    days = found.series
    chart = LineChart(
        f"{of.words.counted.capitalize()} a day",
        days["time"],
        "day",
        [
            Line(sentences.expected_label(found), GREY, days["expected"], 1.4),
            Line("What happened", FLOW, days["actual"]),
        ],
        mark=(int((days["time"].dt.date < found.on).sum()), sentences.short_day(found.on)),
    )
    neighbours = [
        (
            near.name,
            f"{near.distance_m:,.0f} m",
            sentences.with_interval(near),
            sentences.verdict(near),
        )
        for near in found.neighbours.itertuples()
    ]
    blocks = [
        chart,
        note(
            f"The {of.noun}s that changed are set against controls: others that used to rise and "
            "fall with them.",
            "Gaps are holidays, or days with no figure." * bool(days["actual"].isna().any()),
        ),
        _study_map(subject, of.series.places, found),
        Table(["The neighbours", "Away", "Effect (90% interval)", "Verdict"], neighbours),
        of.small_print,
    ]
    return Section(
        title, Finding(_after(asked, str(found)), doubts), blocks, _days(found.on, found.days)
    )


def _after(subject: str, sentence: str) -> str:
    return f"{subject}: {sentence[0].lower()}{sentence[1:]}"


def _study_map(subject: Subject, places: Places, found: Effect) -> Map | None:
    roles = {
        "Changed": (FLOW, found.places),
        "Neighbour": (GREY, found.neighbours["ap"]),
        "Main control": (_CONTROL_COLOUR, found.controls.nlargest(_MOST_CONTROLS, "weight")["ap"]),
    }
    colour_of: dict[int, str] = {}
    for role in ("Changed", "Main control", "Neighbour"):
        for place in roles[role][1]:
            colour_of.setdefault(places.code(place), roles[role][0])
    lon_lat = places.fanned_lon_lat[list(colour_of)]
    # Controls may lie anywhere, and a map of them all would shrink the change to a speck.
    near = [places.code(place) for place in (*found.places, *found.neighbours["ap"])]
    framed = places.fanned_lon_lat[near] if len(near) > 1 else lon_lat
    if not (sheet := SvgMap.around(framed, subject.city.streets, LOW_HEIGHT)):
        return None
    dots = [
        Dot(at, 9 if colour == FLOW else 6, colour, places.names[code], is_named=True)
        for at, (code, colour) in zip(sheet.project(lon_lat), colour_of.items(), strict=True)
        if sheet.holds(at)
    ]
    drawn = {dot.colour for dot in dots}
    keys = {role: colour for role, (colour, _) in roles.items() if colour in drawn}
    controls = "; ".join(map(places.name_of, roles["Main control"][1]))
    return Map(
        sheet, f"The main controls are {controls}.", dots + backdrop(places, sheet), keys=keys
    )


def outlook(subject: Subject) -> Section:
    city, ahead, at = subject.city, subject.choices.outlook, subject.brief.outlook_from
    of, title = _Series(subject, ahead.places), "The days ahead"
    places, counted = of.series.places, of.words.counted
    hours = hours_in(city.outlook(at, ahead.days, **of.options), places)
    totals = np.nansum(hours.expected, axis=1)
    busiest = np.argsort(-totals, kind="stable")[: min(MOST_ROWS, np.count_nonzero(totals))]
    selection = of.selection if ahead.places.ids else of.select(tuple(places.labels[busiest[:1]]))
    own = summed(hours, selection.codes)
    if own["expected"].isna().all():
        why = subject.few if of.series.privacy.withholds else "no data to go by"
        finding = Finding(f"There is no outlook for {selection.name}.", f"Its hours have {why}.")
        return Section(title, finding, [])
    period = phrases.days(hours.times[0].date(), hours.times[-1].date())
    doubts = [
        "The count should fall within its interval in eight hours out of ten. The outlook knows "
        "nothing of the weather or of events.",
        hours.note,
        f"It sums the {of.noun}s that have figures, and their intervals too."
        * (len(selection.codes) > 1),
    ]
    finding = Finding(
        _after(f"The outlook for {selection.name}, {period}", peak_sentence(own, counted)),
        " ".join(filter(None, doubts)),
    )
    # Where counts stand beside a log, the limits are on the log's places.
    limits = city.capacities()[: None if of.series.of == "log" or not city.has_log else 0]
    lines = [Line("Forecast", FLOW, own["expected"]), Line("Actual", HEAT[3], own["actual"], 1.4)]
    for ids, capacity in limits[["places", "capacity"]].to_numpy():
        if set(ids) == set(selection.ids or ()):
            lines.append(Line("Limit", SHUT_COLOUR, pd.Series(capacity, own.index), 1.2))
    band = Band("80% interval", f"{FLOW}33", own["low"], own["high"])
    peaks = []
    for code in busiest:
        hour = int(np.nanargmax(hours.expected[code]))
        expected, low, high = (of[code, hour] for of in (hours.expected, hours.low, hours.high))
        when = f"{phrases.day(hours.times[hour])}, {hours.times[hour]:%H:%M}"
        peaks.append((places.names[code], when, f"{expected:,.0f}", f"{low:,.0f} to {high:,.0f}"))
    head = [f"The busiest {of.noun}s", "Peak hour", counted.capitalize(), "80% interval"]
    blocks = [
        LineChart(f"{selection.name}: {counted} an hour", hours.times, "hour", lines, band),
        Table(head, peaks, 2),
        *_over_limits(subject, limits),
        of.small_print,
    ]
    return Section(title, finding, blocks, period)


def _over_limits(subject: Subject, limits: pd.DataFrame) -> list[Block | None]:
    if limits.empty:
        return []
    over = subject.city.over_capacity(subject.brief.outlook_from, subject.choices.outlook.days)
    rows = [
        (str(name), " ".join(limit_notes(own)), f"{capacity:,.12g}")
        for (_, _, name, capacity), own in over.groupby(["by", "ap", "name", "capacity"])
    ]
    if not rows:
        return [note("No hour that has a figure is expected to pass a limit.")]
    return [Table(["Over a limit", "Hours", "Limit"], rows, 2), note(ABOUT_CHANCES)]


def _days(first: date, count: int) -> str:
    return phrases.days(first, first + timedelta(count - 1))
