"""Gathers a report's sections and findings, and fills the template."""

from base64 import b64encode
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import jinja2
from PIL import ImageColor

from urmove.common.bundled import ASSETS
from urmove.common.clock import describe_span
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.output import phrases
from urmove.output.replacing import replacing
from urmove.output.report import comparison, over_time, overview, routes
from urmove.output.report.area import area
from urmove.output.report.blocks import Map, Section
from urmove.output.report.brief import Brief
from urmove.output.report.choices import OVERVIEW, SECTIONS, Choices, unanswerable, usual_title
from urmove.output.report.closure import closure
from urmove.output.report.course import course
from urmove.output.report.districts import districts
from urmove.output.report.journeys import journeys
from urmove.output.report.subject import Subject
from urmove.store.tables import OutdatedError
from urmove.workspace import Workspace

_MOST_FINDINGS = 5
_STAGE = "Writing the report"
_FONTS = "inter-latin-ext-wght-normal.woff2", "inter-latin-wght-normal.woff2"
_MAKERS: dict[str, Callable[[Subject], Section | None]] = {
    "changes": comparison.count_changes,
    "duration-changes": comparison.duration_changes,
    "effect": over_time.effect,
    "trends": over_time.trends,
    "outlook": over_time.outlook,
    "area": area,
    "closure": closure,
    "between": routes.between,
    "journeys": journeys,
    "districts": districts,
    "places": overview.places,
    "routes": routes.top_routes,
    "durations": overview.durations,
    "course": course,
    "who": overview.who,
    "unusual": overview.unusual,
}


def write(
    city: Workspace,
    path: Path,
    brief: Brief,
    choices: Choices,
    progress: OnProgress = lambda *_: None,
) -> None:
    """Every figure comes from `city`, so it is published if that is."""
    progress(_STAGE, 0)
    subject = Subject(city, brief, brief.applied_to(choices))
    sections, left_out = _sections(subject, progress)
    maps = (block for each in sections for block in each.blocks if isinstance(block, Map))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(span=describe_span, brief=_in_few_digits, ink=_ink_on)
    page = templates.get_template("report.html").render(
        city=city,
        title=choices.title or usual_title(city),
        words=city.words,
        about=subject,
        choices=subject.choices,
        totals=subject.has_figures and overview.totals(subject),
        shortfall=_shortfall(subject),
        sections=sections,
        leading=[each for each in sections if each.finding][:_MOST_FINDINGS],
        left_out=left_out,
        grounds=list(dict.fromkeys(drawn.sheet for drawn in maps if drawn.sheet.ground)),
        fonts=[b64encode((ASSETS / "fonts" / name).read_bytes()).decode() for name in _FONTS],
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _sections(subject: Subject, progress: OnProgress) -> tuple[list[Section], list[str]]:
    """A question that was just asked must be answered. One that was kept may be left out."""
    asked, sections, left_out = subject.brief.asked, [], []
    names = list(dict.fromkeys([*asked, *subject.choices.sections]))
    for done, name in enumerate(names, 1):
        reason = unanswerable(subject.city, name)
        if not reason and subject.choices.lacks_subject(name):
            reason = "it has not been told where"
        if reason and name in asked:
            raise UrmoveError(f"The section {name!r} cannot be made: {reason}.")
        if not reason and (subject.has_figures or name not in OVERVIEW):
            try:
                if section := _MAKERS[name](subject):
                    sections.append(section)
            except UrmoveError as error:
                if name in asked or isinstance(error, OutdatedError):
                    raise
                left_out.append(f"“{SECTIONS[name]}” is left out. {error.worded(lambda _: None)}")
        progress(_STAGE, done / len(names))
    return sections, left_out


def _shortfall(subject: Subject) -> str:
    """Say so if the period is longer than the data; else give ""."""
    start, end = subject.city.limits(*subject.brief.period)
    asked = start.date(), (end - timedelta.resolution).date()
    first, last = subject.city.days
    held = max(asked[0], first), min(asked[1], last)
    if held == asked or held[0] > held[1] or subject.brief.period == (None, None):
        return ""
    return f"The data covers only {phrases.days(*held)} of this period."


def _ink_on(colour: str | None) -> str:
    is_dark = colour and ImageColor.getcolor(colour, "L") in range(140)
    return "#fff" if is_dark else "#18202c"


def _in_few_digits(value: float) -> str:
    """A cell of the week has room for four characters."""
    if value < 999.5:
        return f"{value:.0f}"
    return f"{value / 1000:.1f}k" if value < 9950 else f"{value / 1000:.0f}k"
