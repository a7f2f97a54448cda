"""Who uses an area that was drawn or loaded, and how."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.explore import overlays
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import outlines, words
from urmove.dashboard.ui.frames import Frame, Line, Notice, Scene
from urmove.dashboard.ui.place_panel import flow_list, place_panel, profiles
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import attributes, bar, figures, heading, hint, section
from urmove.errors import UrmoveError
from urmove.mobility.area import AreaUse
from urmove.output import phrases
from urmove.output.colours import ARRIVING, FLOW, LEAVING
from urmove.workspace import Workspace

_MOST_ARROWS = 5
_STAY_LABELS = ["Passing, under 3 min", "Short, 3 to 15 min", "Long, 15 min and over"]


def use_of(city: Workspace, view: View) -> AreaUse:
    if not view.area:
        raise UrmoveError("Draw an area first.")
    return _use(city, view.question(), view.area)


@remembered(4)
def _use(city: Workspace, view: View, area: str) -> AreaUse:
    shape = outlines.from_text(area)
    return city.area(shape, *view.span(city.timezone), by=view.by, where=view.where)


def scene(city: Workspace, view: QuestionView) -> Scene:
    picture, entries, use = _draw(city, view)
    panel = place_panel(city, view) or (_panel(city, view, use) if use else [])
    return Scene(view, [picture], entries(), panel)


def frame(city: Workspace, view: QuestionView) -> Frame:
    return _draw(city, view)[0]


def _draw(
    city: Workspace, view: QuestionView
) -> tuple[Frame, Callable[[], list[Component]], AreaUse | None]:
    if not view.area:
        picture, entries = overlays.draw(city, view)
        picture.notice = None  # the instructions take its place
        return picture, entries, None
    shape, places = outlines.from_text(view.area), city.places(view.by)
    is_inside, nouns = city.places().inside(shape), city.words
    picture, entries = overlays.draw(city, view, places.inside(shape))
    picture.outline, picture.title = outlines.rings_of(shape), f"{picture.title}, in the area"
    if view.by == "zone":  # A zone may reach beyond the area, so its figures are not the area's.
        picture.rows = overlays.draw(city, replace(view, by="ap", place=None), is_inside)[0].rows
        picture.title += f", by {nouns.place}"
    if not is_inside.any():
        text = f"No {nouns.place} lies inside this area, so nothing is known of it."
        picture.notice = Notice(text, [("Draw another", {"area": None})], urgent=True)
        return picture, entries, None
    use, middle = use_of(city, view), list(shape.point_on_surface().coords[0])
    picture.figures = [
        (words.count(use.people, city), f"{nouns.people} in the area"),
        (f"{len(use.aps):,}", f"{nouns.place}s inside"),
    ]
    ways = [(use.arrivals, ARRIVING, "From"), (use.departures, LEAVING, "To")]
    most = max(flows["moves"].to_numpy().max(initial=1) for flows, *_ in ways)
    for flows, colour, word in [] if view.place else ways:
        for flow in flows.head(_MOST_ARROWS).itertuples():
            if places.on_map[code := places.labels.get_loc(flow.ap)]:
                other = places.fanned_lon_lat[code].tolist()
                points = other + middle if word == "From" else middle + other
                tip = f"{word} {flow.name}: {flow.moves:,} {nouns.moves}"
                picture.lines.append(Line(points, colour, 2 + 5 * flow.moves / most, tip, "arc"))
    return picture, entries, use


def _panel(city: Workspace, view: QuestionView, use: AreaUse) -> list[Component]:
    panel = [heading("Who uses this area", [words.caption(view, city)], {"ask": None})]
    weeks, people = replace(view, weekdays=None).four_weeks(city), city.words.people
    week = section(
        f"{people.capitalize()} in each hour of the week",
        _heat_map(use_of(city, weeks).week, people),
        hint(f"The mean over {words.days(weeks.day, weeks.days)}. A blank has no figure."),
    )
    if not use.people > 0:
        few = f"{words.few_people(city).capitalize()} were here in this window."
        silent = f"No data in this window: nobody came, or the {city.words.place}s were silent."
        return [*panel, html.P(silent if use.people == 0 else few), week]
    places = city.places(view.by)
    seen = "Returning visitors were also here on an earlier day."
    if use.history_days < 7:
        seen += " The log has under a week before this window, so many only seem new."
    return [
        *panel,
        figures([(f"{use.people:,.0f}", f"distinct {people}")]),
        week,
        *([section("Stays", *_shares(use.stays, _STAY_LABELS))] if city.has_wifi else []),
        section("Visitors", *_shares(use.visitors, ["New", "Returning"]), hint(seen)),
        flow_list("Came from", use.arrivals, "ap", ARRIVING, places, city),
        flow_list("Went to", use.departures, "ap", LEAVING, places, city),
        *profiles(city, use.portrait),
    ]


def _shares(counts: pd.Series, labels: list[str]) -> list[Component]:
    groups = phrases.groups(counts).set_axis(labels)
    shares = (groups["count"] / max(groups["count"].sum(), 1)).fillna(0)
    if counts.notna().all():
        groups["text"] += " · " + shares.map(phrases.percent)
    return [bar(label, groups["text"][label], shares[label], FLOW) for label in labels]


def _heat_map(week: pd.DataFrame, noun: str) -> Component:
    most = np.nanmax(week.to_numpy(), initial=1)
    cells: list[Component] = []
    for weekday, hours in week.iterrows():
        cells.append(html.B(weekday[:3]))
        cells += [
            html.I()
            if np.isnan(people)
            else html.I(
                style={"--share": round((people / most) ** 0.7, 2)},
                title=f"{weekday} {hour:02}:00: {people:,.0f} {noun}",
            )
            for hour, people in hours.items()
        ]
    cells += [html.B(), *(html.Span(f"{hour:02}") for hour in range(0, 24, 3))]
    about = attributes(aria_label=f"The busiest hour has {most:,.0f} {noun}")
    scale = html.P(["0", html.I(), f"{most:,.0f}"], className="spectrum")
    return html.Div([html.Div(cells, className="week", role="img", **about), scale])
