"""One HTML file with maps, charts and routes. It loads nothing and runs no script."""

from base64 import b64encode
from os import PathLike
from pathlib import Path

import jinja2
import pandas as pd

from urmove.common.bundled import ASSETS
from urmove.common.clock import Moment, describe_span
from urmove.common.progress import OnProgress
from urmove.mobility.filters import EVERYONE, Filter
from urmove.output import phrases
from urmove.output.formats import check_format
from urmove.output.replacing import replacing
from urmove.output.report.sections import Sections
from urmove.workspace import Workspace
lazy from urmove.sources.areas import Areas


def write_report(
    city: Workspace,
    path: str | PathLike[str],
    start: Moment | None = None,
    end: Moment | None = None,
    *,
    by: str = "ap",
    where: Filter = EVERYONE,
    compare_with: tuple[Moment | None, Moment | None] | None = None,
    area: Areas | None = None,
    exact: bool = False,
    progress: OnProgress = lambda *_: None,
) -> None:
    """Write a report on a window: one HTML file of maps, charts and routes, which opens offline.

    Args:
        city: The workspace.
        path: The file to write, which ends in .html.
        start: When the window starts, or None for no limit.
        end: When the window ends, or None for no limit.
        by: "ap" for access points, or "zone" for zones.
        where: A `Filter` of people, weekdays or hours.
        compare_with: Another period, as (start, end). The report adds the changes since then.
        area: A polygon, a GeoDataFrame or a map file. The report adds who uses it.
        exact: Give exact figures. By default they are published ones, as a report is for others.
        progress: Called with a stage and the share done.

    Example:
        >>> city = urmove.Workspace("angers")
        >>> urmove.write_report(city, "saturday.html", "2015-10-03", "2015-10-04")
    """
    check_format(Path(path), (".html",))
    progress("Writing the report", 0)
    city = city if exact else city.published()
    sections = Sections(city, start, end, by, where)
    steps = {
        "changes": lambda: compare_with and sections.changes(compare_with),
        "area": lambda: None if area is None else sections.area(area),
        "places": sections.places,
        "routes": lambda: city.has_log and sections.routes(),
        "course": sections.course,
        "who": sections.who,
        "unusual": sections.unusual,
    }
    parts = {}
    for name, step in steps.items():
        parts[name] = step()
        progress("Writing the report", len(parts) / len(steps))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, trim_blocks=True
    )
    templates.filters.update(
        count=lambda value: phrases.count(value, city.privacy),
        shown=lambda value: "–" if pd.isna(value) else f"{value:,}",
        span=describe_span,
        groups=phrases.groups,
    )
    font = (ASSETS / "fonts" / "inter-latin-wght-normal.woff2").read_bytes()
    page = templates.get_template("report.html").render(
        city=city, words=city.words, about=sections, font=b64encode(font).decode(), **parts
    )
    with replacing(Path(path)) as draft:
        draft.write_text(page, encoding="utf-8")
