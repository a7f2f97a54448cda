"""The panel about one place or zone, and its flows on the map."""

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.common.clock import describe_span
from urmove.dashboard.ui import charts, offers, words
from urmove.dashboard.ui.choices import MOST_DAYS_OF_VISITS
from urmove.dashboard.ui.frames import Line, points_of
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.scales import scales_for
from urmove.dashboard.ui.timeline import day_curve, mean_day_note
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import bar, button, columns, figures, heading, hint, key, section
from urmove.mobility.stats import GENDER_LABELS, Portrait
from urmove.output import phrases
from urmove.output.colours import ARRIVING, FLOW, GREY, LEAVING, PINK_TO_BLUE
from urmove.privacy import WITHHELD
from urmove.store.places import Places
from urmove.workspace import Workspace

FLOW_KEYS = [key("line", ARRIVING, "Came from"), key("line", LEAVING, "Went to")]
_MOST_ROWS = 6
_GENDER_TITLES = {"women": "Gender, more women", "men": "Gender, more men"}
_GENDER_COLOURS = {"women": PINK_TO_BLUE[0], "men": PINK_TO_BLUE[-1]}


def place_lines(city: Workspace, view: View, flows: pd.DataFrame) -> list[Line]:
    """Arrows along the streets, into and out of the chosen place."""
    lines, most = [], scales_for(city, view).most_flow
    name_of, wanted = city.places(view.by).name_of, ("origin", "destination", "moves")
    ends = (flows[end].array for end in ("destination", "origin"))
    rows = np.concatenate([np.flatnonzero(end == view.place)[:_MOST_ROWS] for end in ends])
    ours = [flows[column].array.take(rows).tolist() for column in wanted]
    paths = points_of(city.shapes(view.by, fanned=True).lines(*ours[:2]))
    for origin, destination, moves, points in zip(*ours, paths, strict=True):
        colour = ARRIVING if destination == view.place else LEAVING
        tip = f"{name_of(origin)} → {name_of(destination)}: {moves:,} {city.words.moves}"
        lines.append(Line(points, colour, 3 + 4 * min(moves / most, 1), tip, "route", shift_px=3))
    return lines


def place_panel(city: Workspace, view: View, *first: Component) -> list[Component]:
    if view.place is None:
        return []
    places = city.places(view.by)
    place = places.frame.iloc[places.code(view.place)]
    about = dict.fromkeys([place["name"], place["zone"], place["ap"]])
    where = " · ".join(str(part) for part in list(about)[1:] if pd.notna(part))
    panel = [heading(place["name"], [where, words.caption(view, city)], {"place": None}), *first]
    if pd.isna(place["lat"]):
        panel.append(hint(f"Not on the map: the {city.words.place} table gives it no position."))
    if view.is_too_long_for_visits(city):
        panel.append(hint(f"For who came and from where, choose up to {MOST_DAYS_OF_VISITS} days."))
    else:
        panel += (_visitors if city.has_log else _count)(city, view, view.place)
    return panel + _nearby(city, place) + _sharing(places, place)


def _day(city: Workspace, view: View, place: str) -> Component:
    step_minutes, step = (15, "quarter of an hour") if city.has_wifi else (60, "hour")
    curve, people = day_curve(city, view, step_minutes, place), city.words.people
    blank = f"Each had {words.few_people(city)}." if city.has_log else "No hour has a count."
    return section(
        f"{people.capitalize()} in each {step}{mean_day_note(city, view)}",
        hint(blank)
        if curve.isna().any() and not curve.any()
        else charts.day_curve(curve, view, step_minutes, people),
    )


def _count(city: Workspace, view: View, place: str) -> list[Component]:
    stats = view.window(city).stats().set_index("ap")
    day = [_day(city, view, place)] if offers.has_hours(city) else []
    if place not in stats.index:
        return [html.P("There is no data here in this window."), *day]
    count, coverage = stats.loc[place, ["count", "coverage"]]
    pairs = [(f"{count:,.0f}", city.words.people), (f"{coverage:.0%}", "of the time has data")]
    return [figures(pairs), *day]


def _visitors(city: Workspace, view: View, place: str) -> list[Component]:
    details, places = view.window(city).details(place), city.places(view.by)
    day = _day(city, view, place)
    if details.people == 0:
        nobody = "Nobody was connected" if city.has_wifi else "No trip began or ended"
        return [html.P(f"{nobody} here in this window."), day]
    if details.stats is None or np.isnan(details.people):
        return [html.P(f"In this window there were {words.few_people(city)}."), day]
    panel = [
        _figures(city, details.stats),
        *timeout_hint(city, details.stats),
        day,
        *profiles(city, details),
    ]
    if city.has_wifi:
        lengths = _columns(phrases.groups(details.durations))
        panel.append(section("Visits by length, in minutes", *lengths))
    return [
        *panel,
        flow_list("Came from", details.arrivals, "origin", ARRIVING, places, city),
        flow_list("Went to", details.departures, "destination", LEAVING, places, city),
    ]


def timeout_hint(city: Workspace, stats: pd.DataFrame | pd.Series) -> list[Component]:
    """What goes beside the durations in those stats."""
    note = phrases.timeout_note(stats, city.manifest.timeout_s)
    return [hint(note)] if note else []


def _figures(city: Workspace, stats: pd.Series) -> Component:
    people = f"{stats['people']:,}", city.words.people
    if not city.has_wifi:
        ends = ("departures", "arrivals")
        return figures(
            [people, *(("–" if pd.isna(stats[end]) else f"{stats[end]:,}", end) for end in ends)]
        )
    return figures(
        [
            people,
            (f"{stats['visits']:,}", "visits"),
            (describe_span(stats["mean_duration_s"]), "mean visit"),
            (describe_span(stats["median_duration_s"]), "median visit"),
        ]
    )


def profiles(city: Workspace, details: Portrait) -> list[Component]:
    stats, stated, sections = details.stats, city.profiles, []
    assert stats is not None
    if "gender" in stated:
        genders = phrases.groups(details.genders)
        rows = [
            bar(GENDER_LABELS[name], text, _share(count, details), _GENDER_COLOURS.get(name, GREY))
            for name, count, text in genders[genders["count"] != 0].itertuples()
        ]
        sections.append(section(_GENDER_TITLES.get(stats["main_gender"], "Gender"), *rows))
    if "age" in stated:
        mean = "" if pd.isna(stats["mean_age"]) else f", mean {stats['mean_age']:.0f}"
        decades = phrases.groups(details.decades).rename(lambda label: label.split("–")[0] + "s")
        sections.append(section(f"Age{mean}", *_columns(decades.rename({"unknowns": "?"}))))
    if "language" in stated:
        rows = [
            bar(phrases.language_name(code), text, _share(count, details), FLOW)
            for code, count, text in phrases.languages(details.languages).itertuples()
        ]
        if withheld := details.languages.attrs[WITHHELD] - (len(rows) - len(details.languages)):
            rows.append(
                hint(f"{withheld} withheld, to protect groups of {words.few_people(city)}.")
            )
        main = stats["main_language"]
        title = "Languages" if pd.isna(main) else f"Languages, {phrases.language_name(main)} first"
        sections.append(section(title, *rows))
    return sections


def _share(count: float, whole: Portrait) -> float:
    return 0 if np.isnan(count) else count / whole.people


def _columns(groups: pd.DataFrame) -> list[Component]:
    note = [hint("A dot marks a count withheld.")] if groups["count"].isna().any() else []
    return [columns(groups), *note]


def flow_list(
    title: str, flows: pd.DataFrame, end: str, colour: str, places: Places, city: Workspace
) -> Component:
    top = flows.head(_MOST_ROWS)
    rows = [
        bar(
            places.name_of(other),
            f"{moves:,}",
            moves / top["moves"].max(),
            colour,
            {"place": other},
        )
        for other, moves in zip(top[end], top["moves"], strict=True)
    ]
    more = [f"{len(flows) - len(top)} smaller"] * (len(flows) > len(top))
    if withheld := flows.attrs[WITHHELD]:
        more.append(f"{withheld} with {words.few_people(city)} each")
    if more:
        rows.append(hint(f"Flows not listed: {', '.join(more)}."))
    moves = city.words.moves
    return section(f"{title}, in {moves}", *(rows or [hint(f"No {moves} to show in this window.")]))


def _nearby(city: Workspace, place: pd.Series) -> list[Component]:
    if not city.streets or pd.isna(place["lat"]):
        return []
    rows = [bar(*venue, 0, GREY) for venue in _venues(city, place["lon"], place["lat"])]
    return [section("Nearby", *rows)] if rows else []


@remembered(512, coarse_version)
def _venues(city: Workspace, lon: float, lat: float) -> list[tuple[str, str]]:
    assert city.streets
    return [
        (f"{venue.name} · {venue.category.replace('_', ' ')}", f"{venue.distance_m:.0f} m")
        for venue in city.streets.venues_near(lon, lat).itertuples()
    ]


def _sharing(places: Places, place: pd.Series) -> list[Component]:
    here = np.flatnonzero((places.lon_lat == [place["lon"], place["lat"]]).all(axis=1))
    others = [ap for ap in places.labels[here] if ap != place["ap"]]
    chips = [button(places.name_of(ap), {"place": ap}, className="chip") for ap in others]
    return [section("Also at this position", html.Div(chips, className="chips"))] if chips else []
