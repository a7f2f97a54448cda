"""A card for each dropped file: its first rows, and the lists that correct how it is read."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.data.import_form import KINDS
from urmove.dashboard.pages.data.masking import shown_headings, without_addresses, without_ids
from urmove.dashboard.pages.data.preview import Preview
from urmove.dashboard.pages.data.uploads import Upload
from urmove.dashboard.ui.inputs import action, entry, select
from urmove.dashboard.ui.widgets import attributes, hint
from urmove.dashboard.ui.wording import role_name
from urmove.errors import Notice, worded
from urmove.sources.layout import KINDS as LOG_KINDS
from urmove.sources.roles import FILE_NAME

_ROWS_SHOWN = 3
_LONGEST_VALUE = 40
_ANY_HEADING = "NAME"  # A notice gives this where it has no column to suggest.
_OWN_NAMES = {
    ("trips", "user"): "Rider",
    ("counts", "ap"): "Counter",
    ("counts", "ap_name"): "Counter’s name",
}


def file_cards(files: list[Upload]) -> list[Component]:
    """Of files that are read alike, such as a month of daily logs, only the first is laid out."""
    cards: list[Component] = []
    for file in files:
        first_alike = next(other for other in files if _reading(other) == _reading(file))
        parts = [_header(file)]
        if file.error:
            parts.append(problem(file.error))
        if file.seen.questions:
            parts += _question(file.key, file.seen.questions[0], file.seen.header)
        if file.seen.other_kind:
            why = worded(file.seen.other_kind, lambda _: "“Kind of log”")
            parts.append(problem(without_ids(why, file.seen.header)))
        if file.seen.header and first_alike is file:
            parts += [_first_rows(file.seen), *_corrections(file)]
        elif file.seen.header:
            parts.append(hint(f"It has the columns of {first_alike.path.name}, and is read alike."))
        cards.append(html.Section(parts, className="card file", key=file.key))
    return cards


def problem(text: str, **options: Any) -> Component:
    return html.P(without_addresses(text), className="problem", **options)


def _reading(file: Upload) -> tuple[object, ...]:
    seen = file.seen
    return seen.kind, seen.header, seen.roles, seen.log_kind, seen.header_row


def _header(file: Upload) -> Component:
    name, kind = file.path.name, file.seen.kind
    kinds = KINDS if kind else {"": "Choose…", **KINDS}
    parts = [
        html.H2(name),
        hint(_size(file.size_bytes)),
        select(f"{file.key}.kind", "This is a", kinds, kind, acts=True, style="kind"),
        action(
            "×", "remove", file.key, className="icon", **attributes(aria_label=f"Remove {name}")
        ),
    ]
    return html.Header(parts)


def _size(size_bytes: int) -> str:
    for unit, unit_bytes in [("GB", 10**9), ("MB", 10**6), ("kB", 10**3)]:
        if size_bytes >= unit_bytes:
            return f"{size_bytes / unit_bytes:.1f} {unit}"
    return f"{size_bytes} bytes"


def _question(key: str, question: str, header: list[str]) -> list[Component]:
    """The question, and a button for each answer that it suggests."""
    if not isinstance(question, Notice):
        return [problem(without_ids(question, header))]
    answers = []
    for setting in question.settings:
        role, _, heading = setting.value.partition("=")
        if heading != _ANY_HEADING:
            label = f"{role_name(role)}: {without_ids(heading, header) or 'none'}"
            answers.append(action(label, f"{key}.answer", setting.value, className="chip"))
    return [problem(without_ids(question.fact, header)), html.Div(answers, className="actions")]


def _first_rows(seen: Preview) -> Component:
    used = {*seen.roles.values(), *seen.counters}
    shown = shown_headings(seen.header)
    head = [html.Th(shown[text], className="used" if text in used else "") for text in seen.header]
    rows = [html.Tr([html.Td(_cut(value)) for value in row]) for row in seen.rows[:_ROWS_SHOWN]]
    table = html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)])
    return html.Div(table, className="first-rows", tabIndex=0)


def _cut(value: str | None) -> str:
    text = value or ""
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _corrections(file: Upload) -> list[Component]:
    """The roles that are used, needed or were changed are in sight. The others are folded away."""
    seen, key = file.seen, file.key
    in_sight = []
    if seen.log_kind:
        kinds = {kind: kind.capitalize() for kind in LOG_KINDS}
        name = f"{key}.log_kind"
        in_sight.append(
            select(name, "Kind of log", kinds, seen.log_kind, acts=True, style="stacked")
        )
    if seen.header_row:
        name = f"{key}.header_row"
        in_sight.append(
            entry(
                name, "Header row", seen.header_row, acts=True, style="stacked", inputMode="numeric"
            )
        )
    relevant = {*seen.roles, *seen.missing, *file.columns}
    in_sight += [_role_list(file, role) for role in seen.all_roles if role in relevant]
    parts: list[Component] = [html.Div(in_sight, className="fields")] if in_sight else []
    if seen.counters:
        parts.append(
            hint(f"Each marked column of numbers is a counter: {len(seen.counters):,} in all.")
        )
    if folded := [_role_list(file, role) for role in seen.all_roles if role not in relevant]:
        summary = html.Summary(f"Other columns that it may have ({len(folded)})")
        parts.append(html.Details([summary, html.Div(folded, className="fields")]))
    return parts


def _role_list(file: Upload, role: str) -> Component:
    seen = file.seen
    headings = {"": "None"} | {
        text: shown for text, shown in shown_headings(seen.header).items() if text
    }
    if role == "ap":
        headings[FILE_NAME] = FILE_NAME
    style = "stacked needed" if role in seen.missing else "stacked"
    label = _OWN_NAMES.get((seen.log_kind or "", role)) or role_name(role)
    name, chosen = f"{file.key}.{role}", seen.roles.get(role)
    return select(name, label, headings, chosen, acts=True, style=style)
