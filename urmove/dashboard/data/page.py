"""The Data page's routes. It is a plain form: each action answers with the page's new contents."""

import threading
from pathlib import Path
from typing import NamedTuple
from zoneinfo import available_timezones

import flask

from urmove.dashboard.choices import PAGES
from urmove.dashboard.data.desk import KINDS, Desk
from urmove.dashboard.data.uploads import MOST_BYTES
from urmove.dashboard.data.wording import FIELDS, role_name
from urmove.dashboard.library import Library
from urmove.errors import UrmoveError
from urmove.sources.layout import KINDS as LOG_KINDS
from urmove.sources.roles import FILE_NAME
from urmove.workspace import Workspace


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
            fields=FIELDS,
            role_name=role_name,
            log_kinds=[(kind, kind.capitalize()) for kind in LOG_KINDS],
            file_name=FILE_NAME,
            pages=PAGES,
            most_bytes=MOST_BYTES,
            root=flask.request.script_root,
            timezones=available_timezones,
        )

    @page.get("", strict_slashes=False)
    def whole() -> str:
        return contents("page.html")

    @page.get("/contents")
    def part() -> str:
        return contents()

    @page.put("/upload")
    def upload() -> str:
        flask.request.max_content_length = MOST_BYTES
        desk.add(flask.request.args.get("name", ""), flask.request.stream)
        return contents()

    @page.post("/form")
    def act() -> str:
        form = flask.request.form
        with one_at_a_time:
            desk.correct(form)
            if "remove" in form:
                desk.remove(form["remove"])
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
