"""The section on how many were in each of the workspace's districts."""

import numpy as np
import shapely

from urmove.output import phrases
from urmove.output.colours import people_scale
from urmove.output.report.blocks import Finding, Map, Section, Table
from urmove.output.report.subject import Subject
from urmove.output.report.svg_map import Dot, Stroke, SvgMap

_MOST_ROWS = 20


def districts(subject: Subject) -> Section | None:
    city, words, brief = subject.city, subject.words, subject.brief
    table = city.people_by_district(*brief.period, where=brief.where)
    table = table.sort_values("people", ascending=False, kind="stable")
    people = table["people"].to_numpy(float, na_value=np.nan)
    if not np.nansum(people):
        return None
    shapes = city.districts().set_index("name")["geometry"][table["name"]].to_numpy()
    scale = people_scale(words.people.capitalize(), people, city.min_people)
    drawn = None
    if sheet := SvgMap.around(shapely.get_coordinates(shapes), city.streets):
        shades = zip(sheet.paths(shapely.boundary(shapes)), scale.classes(people), strict=True)
        strokes = [
            Stroke(path, "#566174", 1, fill=scale.colours[step] if step >= 0 else None)
            for path, step in shades
        ]
        middles = sheet.project(shapely.get_coordinates(shapely.point_on_surface(shapes)))
        named = zip(middles, table["name"], strict=True)
        dots = [Dot(at, 2, "#18202c", name, is_named=True) for at, name in named]
        drawn = Map(sheet, "A district with no colour has no figure.", dots, strokes, scale=scale)
    rows = [
        (name, f"{places:,}", subject.count(count) if city.has_log or count >= 0 else "no data")
        for name, places, count in zip(table["name"], table["places"], people, strict=True)
    ]
    doubts = [
        f"A district with more {words.place}s counts more.",
        subject.blur or subject.who_is_counted if city.has_log else phrases.SUM_OF_COUNTERS,
    ]
    finding = Finding(
        f"The busiest district was {rows[0][0]}, with {words.of_people(people[0])}.",
        " ".join(doubts),
    )
    head = ["District", f"{words.place.capitalize()}s", words.people.capitalize()]
    return Section("The districts", finding, [drawn, Table(head, rows[:_MOST_ROWS])])
