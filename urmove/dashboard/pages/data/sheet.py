"""The Data page's main area: the drop zone, the import's settings, its progress and its report."""

from functools import cache
from zoneinfo import available_timezones

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.data.file_cards import file_cards, problem
from urmove.dashboard.pages.data.import_form import ImportForm
from urmove.dashboard.pages.data.importing import SWITCHES, Import
from urmove.dashboard.ui.inputs import action, entry, select
from urmove.dashboard.ui.widgets import attributes, button, hint
from urmove.dashboard.ui.wording import FIELDS

_DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


def import_sheet(form: ImportForm) -> list[Component]:
    last, files = form.last_import, form.files
    if last and last.is_running:
        return [_progress(last)]
    parts = []
    if last:
        parts.append(_report(last) if last.report else problem(last.error, role="alert"))
    parts.append(_drop_zone(is_small=bool(files or last or form.can_add)))
    if files:
        parts += [_settings_card(form), *file_cards(files)]
    return parts


def _progress(running: Import) -> Component:
    job = running.job
    stage = "Cancelling" if job.is_cancelled else job.stage
    share_done = None if job.share_done is None else str(job.share_done)
    cancel = action("Cancel", "cancel", id="cancel", className="chip")
    parts = [
        html.H2("Importing"),
        html.P(f"{stage}…"),
        html.Progress(value=share_done, max=1),
        html.Div([cancel, hint("It goes on if you leave this page.")], className="actions"),
    ]
    return html.Section(parts, className="card")


def _report(done: Import) -> Component:
    entries = []
    for title, lines in done.report.items():
        if lines:
            entries += [html.Dt(title), *map(html.Dd, lines)]
    page = "explore" if done.has_map else "cells"
    land = button("Open the map", {"page": page}, id="land", className="primary")
    parts = [
        html.H2(f"Imported into {done.workspace_name}"),
        html.Dl(entries),
        html.Div([land, hint("The uploaded files have been deleted.")], className="actions"),
    ]
    return html.Section(parts, id="report", className="card")


def _drop_zone(*, is_small: bool) -> Component:
    parts: list[Component] = [html.B("Drop files here, or choose them")]
    if not is_small:
        what = (
            "A Wi-Fi log, trips or counts, and their table of places; a street extract (.osm.pbf) "
            "for an offline map; services to recommend; or a cell log, with its bases or towers."
        )
        how = (
            "CSV, Excel, JSON, Parquet, GeoJSON, GeoPackage or a zipped shapefile. The files go "
            "only to the computer that runs urmove, and are deleted after the import."
        )
        parts += [html.Span(what), html.Span(how, className="hint")]
    style = "small" if is_small else ""
    return html.Button(parts, id="drop", className=style, **attributes(data_upload="true"))


def _settings_card(form: ImportForm) -> Component:
    shown, problems = form.shown_settings, form.problems()
    fields = [_field(form, name) for name in shown if name not in SWITCHES]
    switches = [_checkbox(form, name) for name in shown if name in SWITCHES]
    start = action("Import", "import", id="import", className="primary", disabled=bool(problems))
    parts = [
        html.H2("Import"),
        html.Div(fields, className="fields wide"),
        html.Div(switches, className="actions"),
        *map(problem, problems),
        html.Div([start, hint(_advice(form))], className="actions"),
    ]
    return html.Section(parts, className="card")


def _field(form: ImportForm, name: str) -> Component:
    value = form.settings.get(name, "")
    if name == "target":
        targets = {"new": "A new workspace", "opened": form.opened_name}
        target = "opened" if form.adds else "new"
        return select(name, "Into", targets, target, acts=True, style="stacked")
    if name == "date_order":
        orders = {"": _date_order_guess(form.date_orders), **_DATE_ORDERS}
        return select(name, FIELDS[name], orders, value, acts=True, style="stacked")
    return entry(
        name,
        "Name of the new workspace" if name == "name" else FIELDS[name],
        value,
        acts=True,
        style="stacked",
        placeholder=_placeholders(form)[name],
        list="timezones" if name in ("timezone", "log_timezone") else None,
    )


def _placeholders(form: ImportForm) -> dict[str, str]:
    """What applies when each field is left empty."""
    guessed_zone = form.guessed_timezone
    return {
        "name": form.name,
        "timezone": guessed_zone or "From the positions, or UTC",
        "log_timezone": form.applied_settings.get("timezone") or guessed_zone or "The city’s",
        "timeout": "As before" if form.adds else f"{form.suited_timeout_minutes or 15} min",
        "crs": "Like EPSG:2154",
        "encoding": "Detected",
    }


def _date_order_guess(orders: set[str]) -> str:
    if len(orders) != 1 or "ambiguous" in orders:
        return "Choose…"
    (order,) = orders
    return f"{_DATE_ORDERS[order]}, as in the file"


def _checkbox(form: ImportForm, name: str) -> Component:
    is_on = bool(form.settings.get(name))
    state = attributes(role="checkbox", aria_checked=str(is_on).lower())
    return action(FIELDS[name], name, "" if is_on else "on", id=name, className="tick", **state)


def _advice(form: ImportForm) -> str:
    sentences = [] if form.has_only_trips_or_counts else ["A sighting is a row with no end."]
    if form.suited_timeout_minutes:
        sentences.append(
            f"Devices in this log are seen again every {form.resighted_minutes} min, so a "
            "sighting lasts a little longer than that."
        )
    if form.is_demo_open:
        sentences.append("The demo stays as it is.")
    return " ".join(sentences)


@cache
def timezone_list() -> Component:
    """The names that the browser suggests in the two fields for a time zone."""
    options = [html.Option(value=zone) for zone in sorted(available_timezones())]
    return html.Datalist(options, id="timezones")
