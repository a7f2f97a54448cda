"""One HTML file with findings, maps and charts. It loads nothing and runs no script."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import shapely

from urmove.common.clock import Moment
from urmove.common.progress import OnProgress
from urmove.errors import Notice, Setting, UrmoveError
from urmove.mobility.filters import EVERYONE, Filter
from urmove.output.formats import check_format
from urmove.output.journey_groups import NOUNS
from urmove.output.months import month_limits
from urmove.output.report.brief import Brief
from urmove.output.report.choices import (
    Choices,
    Ends,
    Journeys,
    Picked,
    Study,
    checked,
    keep_choices,
    kept_choices,
    unanswerable,
)
from urmove.output.report.logo import read_logo
from urmove.workspace import Workspace, stored_series
from urmove.workspace.trends import chosen_codes
lazy from urmove.output.report.writing import write
lazy from urmove.sources.areas import Areas, read_areas, read_shape


def write_report(
    city: Workspace,
    path: str | PathLike[str],
    start: Moment | None = None,
    end: Moment | None = None,
    *,
    month: str | None = None,
    by: str = "ap",
    where: Filter = EVERYONE,
    compare_with: tuple[Moment | None, Moment | None] | None = None,
    area: Areas | None = None,
    between: tuple[str, str] | None = None,
    closure: Areas | None = None,
    journeys: str | None = None,
    places: Iterable[str] | Areas | None = None,
    of: str | None = None,
    changed_on: Moment | None = None,
    study_days: int = 28,
    outlook_days: int | None = None,
    sections: Iterable[str] | None = None,
    title: str | None = None,
    logo: str | PathLike[str] | None = None,
    notes: str | None = None,
    keep: bool = False,
    exact: bool = False,
    progress: OnProgress = lambda *_: None,
) -> None:
    """Write a report on a period: one HTML file of findings, maps and charts, which opens offline.

    What is not given comes from the choices that the workspace keeps. See docs/report.md.

    Args:
        city: The workspace.
        path: The file to write, which ends in .html.
        start: When the period starts, or None for no limit.
        end: When the period ends, or None for no limit.
        month: The period as a month like "2024-03", or "last" for the data's last whole month.
        by: "ap" for places, or "zone" for zones.
        where: A `Filter` of people, weekdays or hours.
        compare_with: Another period, as (start, end). The report adds the changes since then.
        area: A polygon, a GeoDataFrame or a map file. The report adds who uses it.
        between: The ids of two places. The report adds the ways from the first to the second.
        closure: A shape, as `Workspace.closure` takes it. The report adds what closing it does.
        journeys: "districts", "zone" or "clusters". The report adds the journeys between those.
        places: The ids, or an area, that the trend, the effect and the outlook are about.
        of: "log" or "counts" for those three, if the workspace has both.
        changed_on: The first day of a change at `places`. The report adds its effect.
        study_days: How many days from then to study.
        outlook_days: From 1 to 7. The report adds the outlook for so many days after the data.
        sections: The names of the sections to have, beside those that other arguments add.
        title: The report's title. An empty one gives the usual title.
        logo: A PNG, JPEG, WebP or GIF file, or "" for no logo.
        notes: Your own words, as plain text.
        keep: Keep these choices in the workspace, all but the periods, the filter and `exact`.
        exact: Give exact figures. By default they are published ones, as a report is for others.
        progress: Called with a stage and the share done.

    Example:
        >>> city = urmove.Workspace("angers")
        >>> urmove.write_report(city, "saturday.html", "2015-10-03", "2015-10-04")
    """
    check_format(Path(path), (".html",))
    shown = city if exact else city.published()
    if month is not None:
        if start is not None or end is not None:
            raise UrmoveError("Give a month, or a start and an end, but not both.")
        start, end = month_limits(month, shown.days)
    choices = _with_look(kept_choices(city), sections, title, logo, notes)

    picked, asked = Picked((), by, of), dict[str, Any]()
    if places is not None:
        known = stored_series(city, by, of).places
        picked = replace(picked, ids=tuple(known.labels[chosen_codes(known, places)]))
    if compare_with:
        chosen = [name for name in ("changes", "duration-changes") if name in choices.sections]
        asked |= dict.fromkeys(chosen or ["changes"])
    if changed_on is not None:
        if not picked.ids:
            raise UrmoveError("Say at which places the change was.")
        asked["effect"] = Study(picked, city.limits(changed_on)[0].date(), study_days)
    if picked != Picked():
        choices = replace(choices, trends=picked, outlook=replace(choices.outlook, places=picked))
    if outlook_days is not None:
        asked["outlook"] = replace(choices.outlook, days=outlook_days)
    is_used = bool(asked.keys() & {"effect", "outlook"}) or "outlook" in choices.sections
    if picked.ids and ("trends" in choices.sections or not is_used):
        asked["trends"] = picked
    asked |= _movement_questions(by, area, between, closure, journeys)

    brief = Brief((start, end), by, where, asked, compare_with)
    if sections is not None:
        _check_answerable(shown, brief.applied_to(choices))
    write(shown, Path(path), brief, choices, progress)
    if keep:
        keep_choices(city, brief.applied_to(choices))


def _with_look(
    choices: Choices,
    sections: Iterable[str] | None,
    title: str | None,
    logo: str | PathLike[str] | None,
    notes: str | None,
) -> Choices:
    if sections is not None:
        names = (sections,) if isinstance(sections, str) else tuple(sections)
        choices = replace(choices, sections=names)
    if title is not None:
        choices = replace(choices, title=title.strip())
    if notes is not None:
        choices = replace(choices, notes=notes.strip())
    if logo is not None:
        choices = replace(choices, logo=read_logo(logo) if logo else "")
    return checked(choices)


def _movement_questions(
    by: str,
    area: Areas | None,
    between: tuple[str, str] | None,
    closure: Areas | None,
    journeys: str | None,
) -> dict[str, Any]:
    asked: dict[str, Any] = {}
    if area is not None:
        asked["area"] = shapely.union_all(read_areas(area)["geometry"].to_numpy()).wkt
    if between is not None:
        if isinstance(between, str) or len(between) != 2:
            raise UrmoveError("Give the two ends as (origin, destination).")
        asked["between"] = Ends(str(between[0]), str(between[1]), by)
    if closure is not None:
        asked["closure"] = read_shape(closure).wkt
    if journeys is not None:
        if journeys not in NOUNS:
            raise UrmoveError(f"Journeys go between districts, zone or clusters, not {journeys!r}.")
        asked["journeys"] = Journeys(journeys)
    return asked


def _check_answerable(city: Workspace, choices: Choices) -> None:
    for name in choices.sections:
        if reason := unanswerable(city, name):
            raise UrmoveError(f"The section {name!r} cannot be made: {reason}.")
        if choices.lacks_subject(name):
            option = "changed_on" if name == "effect" else name
            raise UrmoveError(
                Notice(f"The section {name!r} needs a subject.", "Give it {}.", Setting(option))
            )
