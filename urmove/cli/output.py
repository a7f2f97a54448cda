"""Tables on a terminal, in a pipe or in a file. Notices go to standard error."""

import sys
from pathlib import Path

lazy import pandas as pd
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from urmove.common.progress import printable
from urmove.output.formats import check_format
lazy from urmove.output.export import csv_text, plain, save
lazy from urmove.output.phrases import timeout_note
lazy from urmove.output.place_names import with_names
lazy from urmove.output.unusual_hours import TOO_FEW_DAYS
lazy from urmove.privacy import WITHHELD, WITHHELD_SHARE
lazy from urmove.workspace import Workspace, credited

_STATES_ON_A_TERMINAL = 7
# A terminal is too narrow for these; pipes and files have them.
_SECONDARY_COLUMNS = [
    "zone",
    "lat",
    "lon",
    "other_gender",
    "unknown_gender",
    "main_gender",
    "timeout_share",
]
_SECONDARY_OF_OTHERS = [
    *("movers", "movers_top_3", "large_crowds", "zone", "lat", "lon", "direct"),
    *("duration_before_s", "duration_after_s", "days_before", "days_after"),
    *("duration_margin_s", "from_ap_top_1", "from_ap_top_3", "from_ap_movers_top_1"),
]


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr)


def check_destination(path: Path | None) -> Path | None:
    if path:
        check_format(path)
    return path


def show(
    table: pd.DataFrame,
    path: Path | None,
    city: Workspace | None = None,
    *,
    on_its_side: bool = False,
    may_be_empty: bool = False,
) -> None:
    """Write a table to `path`, or print it: laid out on a terminal, and as CSV in a pipe.

    `on_its_side` swaps rows and columns on a terminal, which suits a few rows of many columns.
    A table that `may_be_empty` then needs no excuse.
    """

    if city:
        table = credited(table, city)
    if path:
        save(table, path)
    elif sys.stdout.isatty():
        table_shown = plain(_narrow(table))
        if on_its_side:
            table_shown = table_shown.set_index(table_shown.columns[0]).T.reset_index(names="")
        _print(table_shown)
        if city and city.credit:
            notice(city.credit)
    else:
        sys.stdout.buffer.write(csv_text(table).encode())
        sys.stdout.flush()
    if city:
        _explain(table, city, may_be_empty=may_be_empty)


def show_with_names(table: pd.DataFrame, path: Path | None, city: Workspace, by: str) -> None:
    """As `show`, with the places' names as last columns. A terminal has no room for them."""

    is_printed = not path and sys.stdout.isatty()
    show(table if is_printed else with_names(table, city.places(by)), path, city)


def _explain(table: pd.DataFrame, city: Workspace, *, may_be_empty: bool) -> None:

    people = city.words.people
    if city.manifest.simulated:
        notice("These people are simulated.")
    if city.privacy.blurs:
        notice(f"These are published figures: blurred, rounded, and without what has few {people}.")
    is_graph = not hasattr(table, "columns")
    if not is_graph and "timeout_share" in table:
        explain_timeout(table, city)
    attrs = table.graph if is_graph else table.attrs
    if share := attrs.get(WITHHELD_SHARE):
        notice(f"The flows left out hold {share:.1%} of the {city.words.moves}.")
    if withheld := attrs.get(WITHHELD):
        if is_graph:
            what = "flow"
        elif table.index.name == "minute":
            what = "column"
        else:
            what = "row"
        if withheld > 1:
            what += "s"
        notice(
            f"Withheld: {withheld:,} {what}, for resting on fewer than "
            f"{city.min_people} {people}. Zones and wider windows have more."
        )
    elif not (len(table) or may_be_empty):
        if not is_graph and "usual_days" in table:
            notice(TOO_FEW_DAYS)
        first, last = city.period
        notice(
            f"Nothing found. The data runs from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}."
        )


def explain_timeout(stats: pd.DataFrame, city: Workspace) -> None:

    if note := timeout_note(stats, city.manifest.timeout_s):
        notice(note)


def _narrow(table: pd.DataFrame) -> pd.DataFrame:
    if table.index.name == "minute":
        if table.shape[1] > _STATES_ON_A_TERMINAL:
            notice(
                f"The {_STATES_ON_A_TERMINAL} largest of {table.shape[1]:,} columns; -o has all."
            )
        return table[table.sum().nlargest(_STATES_ON_A_TERMINAL).index]
    if "suppressed" not in table:
        if "large_crowds" in table:  # a backtest: the models side by side
            table = table[table["minute"].isin([1, 5, 10, 15])].sort_values("minute", kind="stable")
        table = table.drop(columns=_SECONDARY_OF_OTHERS, errors="ignore")
        return table.rename(columns=lambda name: name.replace("_", " "))
    if "coverage" in table:  # A counter's `people` only repeats its `count`.
        table = table.sort_values("count", ascending=False, kind="stable")
        names = [] if table["name"].equals(table["ap"]) else ["name"]
        return table[["ap", *names, "count", "coverage"]]
    if not table[["women", "men"]].sum().any():
        table = table.drop(columns=["women", "men"])
    table = table.round({"mean_duration_s": 0, "median_duration_s": 0})
    table = table.sort_values("people", ascending=False, kind="stable")
    table = table.drop(columns=[*_SECONDARY_COLUMNS, "suppressed"]).dropna(axis=1, how="all")
    table = table.drop(columns="name") if table["name"].equals(table["ap"]) else table
    return table.round(1).rename(columns=lambda name: name.replace("_", " "))


def _print(table: pd.DataFrame) -> None:

    def cell(value: object) -> Text:
        if pd.isna(value):
            return Text("–", style="dim")
        return Text(
            f"{round(value, 3):.12g}" if isinstance(value, float) else printable(str(value))
        )

    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        shown.add_column(cell(name), justify="right" if is_number else "left", overflow="fold")
    for row in table.itertuples(index=False):
        shown.add_row(*map(cell, row))
    Console().print(shown)
