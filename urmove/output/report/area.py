"""The section on who uses an area."""

from datetime import date, timedelta

import numpy as np
import shapely

from urmove.common.geometry import grow
from urmove.output import phrases
from urmove.output.colours import FLOW
from urmove.output.report.blocks import Bars, Block, Finding, Map, Section, Text, Week
from urmove.output.report.overview import profiles
from urmove.output.report.subject import Subject
from urmove.output.report.svg_map import LOW_HEIGHT, Dot, Stroke, SvgMap

_LEAST_DAYS_FOR_A_WEEK = 28
_MOST_ENDS = 6
_DAY = timedelta(days=1)


def area(subject: Subject) -> Section:
    city, brief, words = subject.city, subject.brief, subject.words
    outline = shapely.from_wkt(subject.choices.area or "")
    use = city.area(outline, *brief.period, by=brief.by, where=brief.where)
    first, last = _weeks_around(subject)
    weeks = city.area(outline, str(first), str(last + _DAY), where=brief.where.at_any_time())

    sheet = SvgMap(grow(use.outline.bounds, 60), city.streets, most_height=LOW_HEIGHT)
    aps = city.places()
    lines = [Stroke(path, "#18202c", 2) for path in sheet.paths(np.array([use.outline.boundary]))]
    inside = zip(
        sheet.project(aps.fanned_lon_lat[aps.labels.get_indexer(use.aps)]), use.aps, strict=True
    )
    dots = [Dot(at, 4, FLOW, aps.name_of(ap), is_named=True) for at, ap in inside]
    held = f"The area holds {len(dots):,} {words.place}{'s' * (len(dots) != 1)}."

    kinds = {"Visitors": phrases.groups(use.visitors).set_axis(["New", "Returning"])}
    if city.has_wifi:
        lengths = ["Under 3 min", "3 to 15 min", "15 min and over"]
        kinds = {"Stays": phrases.groups(use.stays).set_axis(lengths)} | kinds
    ends = {
        f"{way}, in {words.moves}": phrases.groups(flows[:_MOST_ENDS].set_index("name")["moves"])
        for way, flows in [("Came from", use.arrivals), ("Went to", use.departures)]
    }
    week = Week(
        f"{words.people.capitalize()} in each hour of the week",
        weeks.week,
        f"The mean over {phrases.days(first, last)}. "
        f"A blank has no data, or too few {words.people}.",
    )
    who = profiles(subject, use.portrait)
    blocks: list[Block] = [
        Map(sheet, held, dots, lines),
        Bars(kinds),
        week,
        Bars(ends),
    ]
    if who:
        blocks += [Text("Who used the area", "heading"), Bars(who)]
    users = f"{use.people:,.0f} distinct {words.people}" if use.people >= 0 else subject.few
    finding = Finding(f"The area was used by {users}.", f"{subject.who_is_counted} {subject.blur}")
    return Section("Who uses the area", finding, blocks)


def _weeks_around(subject: Subject) -> tuple[date, date]:
    """Give four weeks or more around the period, or as much of them as the data has."""
    start, end = subject.city.limits(*subject.brief.period)
    first, last = start.date(), (end - timedelta.resolution).date()
    margin = max(_LEAST_DAYS_FOR_A_WEEK - (last - first).days, 0) // 2 * _DAY
    earliest, latest = subject.city.days
    return min(max(first - margin, earliest), latest), max(min(last + margin, latest), earliest)
