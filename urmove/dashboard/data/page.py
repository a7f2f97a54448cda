"""The Data page's routes. It is a plain form: each action answers with the page's new contents."""

import re
import threading
from pathlib import Path
from typing import NamedTuple
from zoneinfo import available_timezones

import flask

from urmove.dashboard.choices import PAGES
from urmove.dashboard.data.desk import KINDS, Desk
from urmove.dashboard.data.uploads import MOST_BYTES
from urmove.dashboard.library import Library
from urmove.errors import UrmoveError
from urmove.files.headings import split_heading
from urmove.sources.roles import LOG_NAMES
from urmove.workspace import Workspace

_ROLE_NAMES = {
    "user": "Device or user",
    "ap": "Access point",
    "id": "Access point",
    "lat": "Latitude or y",
    "lon": "Longitude or x",
}
# Messages name the command's options; here they are fields.
_FIELD_OF_OPTION = {
    "--timezone": "“Time zone”",
    "--timeout": "“Sighting lasts”",
    "--date-order dmy or --date-order mdy": "“Date order”",
    "--date-order ymd, dmy or mdy": "“Date order”",
    ", and listed by `urmove info`": "",
    "--crs": "“Coordinate system”",
    "--encoding": "“Encoding”",
    "no end, so the timeout applies": "no end, so “Sighting lasts” applies",
    "--access-points table": "access point table",
    " (--bounce)": "",
}


class _Listed(NamedTuple):
    folder: Path
    name: str
    about: str
    opens: bool


def data_page(library: Library) -> flask.Blueprint:
    page = flask.Blueprint("data", __name__, url_prefix="/data", template_folder=".")
    desk, one_at_a_time = Desk(library), threading.Lock()

    def contents(template: str = "contents.html", mistake: str = "") -> str:
        return flask.render_template(
            template,
            desk=desk,
            library=library,
            workspaces=[_listed(folder) for folder in library.folders()],
            mistake=mistake,
            kinds=KINDS,
            is_personal=_is_personal,
            role_names=_ROLE_NAMES,
            pages=PAGES,
            most_bytes=MOST_BYTES,
            root=flask.request.script_root,
            timezones=available_timezones,
        )

    page.add_app_template_filter(_in_page_terms, "in_page_terms")

    @page.get("", strict_slashes=False)
    def whole() -> str:
        return contents("page.html")

    @page.get("/contents")
    def part() -> str:
        return contents()

    @page.put("/upload")
    def upload() -> str:
        flask.request.max_content_length = MOST_BYTES
        file = desk.uploads.add(flask.request.args.get("name", ""), flask.request.stream)
        file.look(desk.settings.get("encoding") or None)
        if not desk.is_importing:
            desk.last_import = None
        return contents()

    @page.post("/form")
    def act() -> str:
        form = flask.request.form
        with one_at_a_time:
            desk.correct(form)
            if "remove" in form:
                desk.uploads.discard(form["remove"])
            elif "import" in form:
                desk.start()
            elif "cancel" in form and desk.last_import:
                desk.last_import.work.stop()
            elif "open" in form and Path(form["open"]) in library.folders():
                library.open(Path(form["open"]))
                desk.last_import = desk.last_import if desk.is_importing else None
            elif "share" in form and form["share"] in library.first.manifest.cell_logs:
                library.shared_cell_logs ^= {library.first.cell_logs.version(form["share"])}
            if (min_people := form.get("min_people", type=int)) not in (
                None,
                library.opened.min_people,
            ):
                library.set_min_people(int(min_people or 0))
        return contents()

    @page.errorhandler(UrmoveError)
    @page.errorhandler(OSError)
    def explain(error: Exception) -> tuple[str, int]:
        return contents(mistake=getattr(error, "strerror", None) or str(error)), 400

    return page


def _is_personal(heading: str) -> bool:
    """The page may be on a projector."""
    name, _ = split_heading(heading)
    return name in LOG_NAMES["user"].split() or "mail" in name


def _listed(folder: Path) -> _Listed:
    try:
        city = Workspace(folder)
    except UrmoveError as error:
        return _Listed(folder, folder.name, str(error), opens=False)
    manifest, about = city.manifest, []
    if city.has_wifi:
        first, last = city.days
        about = [f"{first:%d %b %Y} to {last:%d %b %Y}", f"{manifest.totals.visits:,} visits"]
    about += [f"cell logs: {len(manifest.cell_logs)}"] * bool(manifest.cell_logs)
    about += ["simulated"] * manifest.simulated
    return _Listed(folder, manifest.name, " · ".join(about), opens=True)


def _in_page_terms(text: str) -> str:
    for option, field in _FIELD_OF_OPTION.items():
        text = text.replace(option, field)
    return re.sub(r"(?m)^ *--rejected .*\n?", "", text)
