"""The sections on what changed since an earlier period, in the counts and in visits' length."""

from datetime import time, timedelta

import numpy as np

from urmove.common.clock import weekday_of
from urmove.errors import UrmoveError
from urmove.output import changes, phrases, sentences
from urmove.output.changes import Changes
from urmove.output.colours import GREY
from urmove.output.report.blocks import BEYOND, Block, Finding, Map, Section, Table, Text, note
from urmove.output.report.route_maps import backdrop
from urmove.output.report.subject import MOST_ROWS, Subject, numbered
from urmove.output.report.svg_map import Dot
from urmove.trends.comparison import MOST_DAYS_OF_VISITS
from urmove.trends.holidays import SATURDAY
from urmove.workspace import stored_series

_DAY = timedelta(days=1)
_UNLIKE_SHARE_OF_DAYS_OFF = 0.1
_LEAST_WHOLE_MEAN = 100
_FALSE_ALARM_SHARE = 0.05
_MAP_NOTE = (
    f"{changes.INTERVAL_NOTE} Grey is within chance. Larger dots changed more. A ring has too "
    "little data to judge."
)


def count_changes(subject: Subject) -> Section:
    city, words, noun = subject.city, subject.words, subject.noun
    comparison, before = subject.comparison, subject.describe(subject.earlier_period)
    changed = changes.of_people(comparison, city)
    tally = changed.tally()
    blocks = [
        Text(
            f"Of the {noun}s, {tally['up']:,} went up and {tally['down']:,} went down, and "
            f"{tally['within chance']:,} stayed within chance. {_false_alarms(tally)}"
        ),
        *_places(subject, changed, f"{words.counted.capitalize()} per day"),
        note(
            f"{tally['no data']} of the {noun}s have no data in one period. That is not counted "
            "as a drop." * bool(tally["no data"]),
            f"{tally['partial data']} of the {noun}s have only partial data, and are not judged."
            * bool(tally["partial data"]),
            changes.days_left_out(comparison.left_out),
        ),
    ]
    if city.has_log:
        blocks += _streets(subject, changes.of_streets(comparison, city))
    return Section(f"What changed, against {before}", _mean_change(subject, changed), blocks)


def duration_changes(subject: Subject) -> Section:
    comparison, before = subject.comparison, subject.describe(subject.earlier_period)
    if sum(comparison.days) > MOST_DAYS_OF_VISITS:
        raise UrmoveError(f"Visits' lengths are compared over up to {MOST_DAYS_OF_VISITS} days.")
    changed, noun = changes.of_durations(comparison, subject.city), subject.noun
    tally = changed.tally()
    judged = tally["up"] + tally["down"] + tally["within chance"]
    sentence = f"No {noun} shows a change in the mean visit beyond chance, against {before}."
    doubts = [f"Each of {judged:,} {noun}s was judged by its own 95% interval."]
    for top in changed.largest(1):
        sentence = (
            f"Against {before}, visits grew longer at {tally['up']:,} and shorter at "
            f"{tally['down']:,} of {judged:,} {noun}s."
        )
        doubts = [f"The clearest change was at {top.name}: {top.story} (95% interval)."]
        doubts.append(_false_alarms(tally))
    doubts += [
        _unlike_days(subject),
        phrases.timeout_note(subject.stats, subject.city.manifest.timeout_s),
    ]
    return Section(
        f"How the length of visits changed, against {before}",
        Finding(sentence, " ".join(filter(None, doubts))),
        _places(subject, changed, "Mean visit"),
    )


def _mean_change(subject: Subject, changed: Changes) -> Finding:
    """It is per day, and over the same places, so that neither a length nor a gap is a change."""
    noun, table = subject.noun, changed.table
    alike = table[(table["status"] == "ok") & table["low"].notna()]
    was, now, low, high = alike[["before", "after", "low", "high"]].mean()
    if not was > 0:
        return Finding(
            f"Nothing can be said of the change since {subject.describe(subject.earlier_period)}.",
            f"No {noun} has enough data in both periods.",
        )
    counted = f"{subject.words.counted} a day" + " in these hours" * _is_part_of_day(subject)
    change, least, most = (sentences.signed_percent(100 * n / was) for n in (now - was, low, high))
    digits = 0 if max(was, now) >= _LEAST_WHOLE_MEAN else 1
    which = f"The average {noun}" if len(alike) > 1 else alike["name"].iloc[0]
    sentence = (
        f"{which} had {now:,.{digits}f} {counted}, against {was:,.{digits}f} "
        f"{_when(subject)} ({change})."
    )
    doubt = f"Its 95% interval is {least} to {most}."
    if len(alike) > 1:
        doubt = (
            f"A cautious range for the change is {least} to {most}, which lets all the {noun}s err "
            f"the same way. It is of the {len(alike):,} that have figures in both periods."
        )
    return Finding(sentence, f"{doubt} {_unlike_days(subject)}".strip())


def _when(subject: Subject) -> str:
    start, end = subject.city.limits(*subject.earlier_period)
    return sentences.when(start.date(), (end - timedelta.resolution).date())


def _false_alarms(tally: dict[str, int]) -> str:
    """Say how many would stand out if nothing had changed, where that is enough to matter."""
    expected = round(_FALSE_ALARM_SHARE * (tally["up"] + tally["down"] + tally["within chance"]))
    return f"Among so many, about {expected:,} would stand out by chance alone." * bool(expected)


def _is_part_of_day(subject: Subject) -> bool:
    start, end = subject.city.limits(*subject.brief.period)
    is_short = end - start < _DAY and (start.time(), end.time()) != (time(), time())
    return is_short or bool(subject.brief.where.minutes)


def _unlike_days(subject: Subject) -> str:
    """Warn if the periods differ in a way that would make a change by itself; else give ""."""
    series, weekdays = stored_series(subject.city), subject.brief.where.weekdays or range(7)
    periods = []
    for period in (subject.earlier_period, subject.brief.period):
        start, end = subject.city.limits(*period)
        ends = np.array([start.date(), (end - timedelta.resolution).date()], "datetime64[D]")
        first, last = ends.astype(int)
        days = series.days[(series.days >= first) & (series.days <= last)]
        periods.append(days[np.isin(weekday_of(days), weekdays)])
    if not _is_part_of_day(subject) and np.intersect1d(*periods).size:
        return "The two periods share some days, which hides a part of any change."
    was, now = (
        ((weekday_of(days) >= SATURDAY) | series.calendar.is_holiday(days)).sum()
        / max(len(days), 1)
        for days in periods
    )
    if abs(now - was) < _UNLIKE_SHARE_OF_DAYS_OFF:
        return ""
    return (
        f"The periods are not alike: weekends and holidays are {now:.0%} of this one and "
        f"{was:.0%} of the other, which alone can make a change."
    )


def _places(subject: Subject, changed: Changes, unit: str) -> list[Block | None]:
    table = numbered(changed.table, changed.is_beyond_chance)
    names = subject.marked_names(table)
    rows = [(names[each.row], each.story, each.amount) for each in changed.largest(MOST_ROWS)]
    return [
        subject.dot_map(table, changed.scale, changed.step, changed.share, _MAP_NOTE),
        Table([subject.noun.capitalize(), unit, "Change"], rows, 2, is_numbered=True),
    ]


def _streets(subject: Subject, streets: Changes) -> list[Block | None]:
    moves, has_streets = subject.words.moves, bool(subject.city.streets)
    heading = Text("On the streets" if has_streets else "Between places", "heading")
    lines, largest = streets.table["geometry"].to_numpy(), streets.largest(MOST_ROWS)
    in_sight = subject.in_sight(lines)
    rows = [
        (each.name + BEYOND * (not in_sight[each.row]), each.story, each.amount) for each in largest
    ]
    if not streets.is_beyond_chance.any():
        return [note(f"No change in the {moves} between places is beyond chance.")]
    head = ["Street" if has_streets else "Link", f"{moves.capitalize()} per day", "Change"]
    table = Table(head, rows, 2, is_numbered=True)
    if not (sheet := subject.sheet):
        return [heading, table]
    # Straight lines cross each other, so only those that tell something are drawn.
    is_drawn = in_sight & (has_streets | streets.is_beyond_chance)
    colours = [GREY if step < 0 else streets.palette[step] for step in streets.step[is_drawn]]
    share = streets.share[is_drawn]
    widths = 9 * (share / share.max(initial=1e-9) * streets.share.max()).clip(max=1)
    strokes = sheet.strokes(lines[is_drawn], colours, widths)
    about = f"Wider lines changed by more {moves}. " + (
        "Grey is within chance, or has no data."
        if has_streets
        else "Only changes beyond chance are drawn."
    )
    dots = backdrop(subject.places, sheet)
    for rank, each in enumerate(largest, 1):
        if in_sight[each.row]:
            middle = lines[each.row].interpolate(0.5, normalized=True)
            at = sheet.project(np.array(middle.coords))[0]
            colour = streets.palette[streets.step[each.row]]
            dots += [Dot(at, 2, colour, each.name, str(rank))] * sheet.holds(at)
    drawn = Map(sheet, about, dots, strokes[::-1], scale=streets.scale)
    return [heading, drawn if strokes else None, table]
