"""The section on journeys between districts, zones or clusters."""

import numpy as np
import pandas as pd

from urmove.output import phrases
from urmove.output.journey_groups import (
    Counted,
    Groups,
    journey_noun,
    kinds_of,
    of_journeys,
    readable_clusters,
)
from urmove.output.report.blocks import Finding, Map, Section, Table, note
from urmove.output.report.flow_arrows import arrows_between
from urmove.output.report.route_maps import backdrop
from urmove.output.report.subject import Subject
from urmove.output.report.svg_map import Dot, Stroke, SvgMap
from urmove.privacy import WITHHELD_SHARE

_MOST_ARROWS = 30
_MOST_ROWS, _MAP_HEIGHT = 7, 430  # The map and both tables then fit on one page.
_MOST_WIDENING = 4


def journeys(subject: Subject) -> Section:
    city, brief, asked = subject.city, subject.brief, subject.choices.journeys
    kind, noun = asked.kind or kinds_of(city)[0], journey_noun(city)
    groups = Groups(kind, readable_clusters(city) if kind == "clusters" else city.grouping(kind))
    counted = Counted(groups, city.journeys(*brief.period, by=groups.grouping, where=brief.where))
    is_one_pair = {asked.origin, asked.destination} <= groups.codes.keys()
    names, title = groups.names, noun.capitalize()
    pairs = counted.pairs if is_one_pair else counted.between
    for end, way, group in [
        ("origin", "from", asked.origin),
        ("destination", "to", asked.destination),
    ]:
        if group is not None and group in groups.codes:
            pairs, title = pairs[pairs[end] == group], f"{title} {way} {names[group]}"
    if pairs is counted.between:
        title += f" between {groups.noun}s"

    doubts = [subject.blur or subject.who_is_counted]
    if share := counted.table.attrs[WITHHELD_SHARE]:
        doubts.insert(0, f"{phrases.percent(share)} of the {noun} are in pairs with {subject.few}.")
    rows = [
        (names[origin], names[destination], f"{count:,}", f"{people:,}")
        for origin, destination, count, people in pairs[:_MOST_ROWS].itertuples(index=False)
    ]
    sentence = f"{title}: none can be shown."
    if rows and is_one_pair:
        sentence = f"{title}: there were {rows[0][2]}."
    elif rows:
        largest = of_journeys(city, pairs["journeys"].iloc[0])
        sentence = f"{title}: the most went from {rows[0][0]} to {rows[0][1]} ({largest})."
    if shown := counted.pairs["journeys"].sum():
        within = phrases.percent(counted.totals["within"].sum() / shown)
        sentence += f" Of all the {shown:,} {noun} shown, {within} stayed within a {groups.noun}."
    totals = [
        (
            names[str(group)],
            f"{out:,}",
            f"{into:,}",
            f"{own:,}",
            phrases.signed(net, f"{abs(net):,}"),
        )
        for group, out, into, own, net, _ in counted.totals[:_MOST_ROWS].itertuples()
    ]
    blocks = [
        _map(subject, groups, pairs[:_MOST_ARROWS]),
        Table(["From", "To", noun.capitalize(), subject.words.people.capitalize()], rows, 2),
        Table([groups.noun.capitalize(), "Out", "In", "Within", "Net in"], totals),
        note(
            "A journey is the moves from one stay to the next." * city.has_wifi,
            f"A cluster is some nearby {subject.words.place}s, named after the middle one."
            * (kind == "clusters"),
        ),
    ]
    return Section(title, Finding(sentence, " ".join(doubts)), blocks)


def _map(subject: Subject, groups: Groups, pairs: pd.DataFrame) -> Map | None:
    """It is framed on the largest flows, and draws the others where they reach into it."""
    city = subject.city
    ends = pairs[["origin", "destination"]].map(groups.codes.get).to_numpy(int)
    framed = groups.lon_lat[ends[:_MOST_ROWS].ravel()]
    if not (sheet := SvgMap.around(framed, city.streets, _MAP_HEIGHT)):
        return None
    # Two sites far apart would each shrink to a speck, so then it shows only the busier.
    home, is_partial = subject.sheet, False
    if home and sheet.metres_across > _MOST_WIDENING * home.metres_across:
        every_end = groups.lon_lat[ends.ravel()]
        near = every_end[[home.holds(at) for at in home.project(every_end)]]
        if len(np.unique(near, axis=0)) > 1:
            sheet, is_partial = SvgMap.around(near, city.streets, _MAP_HEIGHT) or sheet, True
    points = sheet.project(groups.lon_lat)
    arrows = arrows_between(points, ends[:, 0], ends[:, 1], pairs["journeys"].to_numpy(), sheet)
    if not arrows:
        return None
    dots = [
        Dot(points[code], 6, "#fff", groups.names[groups.ids[code]], is_named=True)
        for code in dict.fromkeys(ends.ravel().tolist())
        if sheet.holds(points[code])
    ]
    borders = []
    if groups.kind == "districts":
        outlines = np.asarray(city.districts().boundary)
        borders = [Stroke(path, "#566174", 1) for path in sheet.paths(outlines)]
    about = (
        f"Arrows are the largest flows, of up to {of_journeys(city, arrows[-1].moves)}. Each keeps "
        "to its right."
    ) + " The map shows only the busiest site." * is_partial
    return Map(sheet, about, dots + backdrop(city.places(), sheet), borders, arrows)
