"""What changed between two periods: people and durations on Explore, streets on Routes."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import (
    SILENT_COLOUR,
    Frame,
    Line,
    Notice,
    Row,
    Scene,
    dots,
    points_of,
    privacy_notice,
    withheld_keys,
)
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.place_panel import place_panel, timeout_hint
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View, midnights
from urmove.dashboard.ui.widgets import figures, hint, key, legend, section
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.output import changes
from urmove.output.changes import Changes
from urmove.output.colours import GREY, WITHIN_CHANCE
from urmove.privacy import WITHHELD
from urmove.trends.comparison import MOST_DAYS_OF_VISITS, Comparison
from urmove.workspace import Workspace

_MOST_ROWS = 7


def comparison_of(city: Workspace, view: View) -> Comparison:
    return _comparison(city, view.question())


@remembered(3)
def _comparison(city: Workspace, view: View) -> Comparison:
    before, after = midnights(*view.base, city.timezone), view.span(city.timezone)
    return city.compare(before, after, by=view.by, where=view.where, fanned=True)


def scene(city: Workspace, view: QuestionView) -> Scene:
    picture, changed = _draw(city, view)
    if changed is None:
        return Scene(view, [picture], [])
    if view.page == "routes":
        entries = [key("line", WITHIN_CHANCE, "Within chance"), key("dashed", GREY, "No data")]
        note = "Wider lines changed more."
    else:
        entries = [
            key("dot", WITHIN_CHANCE, "Within chance"),
            key("silent", GREY, "No or partial data"),
            *withheld_keys(city),
        ]
        note = "Larger dots changed more."
    entries = [*legend(changed.scale, *entries), hint(f"{changes.INTERVAL_NOTE} {note}")]
    if view.overlay == "duration" and view.page != "routes":
        entries += timeout_hint(city, view.window(city).stats())
    panel = place_panel(city, view, *_at_place(city, view))
    return Scene(view, [picture], entries, panel, under_list=_days_left_out(city, view))


def _days_left_out(city: Workspace, view: View, place: str | None = None) -> list[Component]:
    left_out = comparison_of(city, view).left_out
    text = changes.days_left_out(left_out[left_out["ap"] == place] if place else left_out)
    return [hint(text)] if text else []


def frame(city: Workspace, view: QuestionView) -> Frame:
    return _draw(city, view)[0]


def _draw(city: Workspace, view: QuestionView) -> tuple[Frame, Changes | None]:
    try:
        comparison = comparison_of(city, view)
    except UrmoveError as error:  # such as a period with none of the weekdays
        actions: list[tuple[str, Change]] = [("Use all weekdays", {"weekdays": None})]
        notice = Notice(error.worded(as_field), actions if view.weekdays else [], urgent=True)
        return Frame([], notice=notice), None
    is_streets, is_duration = view.page == "routes", view.overlay == "duration"
    measure = changes.of_durations if is_duration else changes.of_people
    changed = (changes.of_streets if is_streets else measure)(comparison, city)
    table, steps, colours = changed.table, changed.step, changed.palette
    silent, told = changed.lacks_data, changed.each()
    what = f"{city.words.moves if is_streets else city.words.counted} per day"
    picture = Frame(
        [(f"{n:,}", how) for how, n in changed.tally().items() if n or "data" not in how],
        f"Largest changes in {'mean visit' if is_duration and not is_streets else what}",
    )
    if is_streets:
        lines = zip(
            points_of(table["geometry"].to_numpy()), told, steps, changed.share, strict=True
        )
        for points, change, step, share in lines:
            tip = f"{change.name if isinstance(change.name, str) else 'Path'}: {change.story}"
            line = Line(points, colours[step], round(1.5 + 10 * share, 1), tip)
            picture.lines.append(line if step >= 0 else Line(points, GREY, 1.5, tip, "dashed"))
        picture.lines.reverse()
        picture.labels = [*range(len(city.places("zone")))] * (view.by == "zone")
    else:
        place = city.places(view.by).labels.get_indexer(table["ap"])
        share = np.where((steps < 0) & ~silent, np.nan, changed.share)
        tips = [change.story for change in told]
        picture.dots = dots(place, np.where(silent, SILENT_COLOUR, steps), share, 1, tips, colours)
        picture.labels = place[
            : None if view.by == "zone" else min(3, changed.is_beyond_chance.sum())
        ].tolist()
    for change in changed.largest(_MOST_ROWS):
        ap = None if is_streets else table["ap"][change.row]
        row = Row(change.name, change.amount, changed.share[change.row], colours[steps[change.row]])
        row.change, row.note, row.chosen = (
            ap and {"place": ap},
            change.story,
            bool(ap) and ap == view.place,
        )
        picture.rows.append(row)
    picture.notice = _notice(city, view, comparison, changed)
    return picture, changed


def _notice(
    city: Workspace, view: QuestionView, comparison: Comparison, changed: Changes
) -> Notice | None:
    if -view.base_days < (view.base[0] - view.day).days < view.days:
        return Notice("The two periods share some days. Choose others.", urgent=True)
    table = comparison.flow_table if view.page == "routes" else comparison.places
    known = np.isfinite(changed.percent).sum()
    if withheld := table.attrs[WITHHELD]:
        what = "flows" if view.page == "routes" else f"{city.places(view.by).noun}s"
        text = f"{what.capitalize()} with {words.few_people(city)} in a period: {withheld:,}."
        text += "" if changed.largest(1) or not known else " No other change is beyond chance."
        return privacy_notice(city, view, text, urgent=bool(known < min(10, withheld / 5)))
    if not known:
        return Notice("Nothing on the map has data in both periods.", urgent=True)
    return None if changed.largest(1) else Notice("No change is beyond chance.", urgent=True)


def _at_place(city: Workspace, view: QuestionView) -> list[Component]:
    comparison, pairs = comparison_of(city, view), []
    measures = {f"{city.words.counted} per day": changes.of_people}
    if city.has_wifi and sum(comparison.days) <= MOST_DAYS_OF_VISITS:
        measures["mean visit"] = changes.of_durations
    for what, measure in measures.items() if view.place else ():
        changed = measure(comparison, city)
        for change in changed.each(changed.table[changed.table["ap"] == view.place]):
            pairs.append((change.amount or "–", f"{what}\n{change.story}"))
    after = html.H3(f"In {words.days(view.day, view.days)}")
    if not pairs:
        return []
    return [section("The change", figures(pairs), *_days_left_out(city, view, view.place)), after]
