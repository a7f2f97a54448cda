"""The panel of journeys: a matrix of origins and destinations, and each group's totals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.journeys.counted import counted_for
from urmove.dashboard.pages.journeys.view import NOTHING_CHOSEN, JourneysView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.grids import Cell, grid
from urmove.dashboard.ui.widgets import button, heading, hint, section, table
from urmove.mobility.grouping import OTHER
from urmove.output import phrases
from urmove.output.journey_groups import Counted, journey_noun, of_journeys
from urmove.privacy import WITHHELD, WITHHELD_SHARE
from urmove.workspace import Workspace

MOST_GROUPS = 8
_ROOMY_GROUPS = 7
_MISLEADING_SHARE = 0.05  # of the journeys, if they are withheld


class _Heading(NamedTuple):
    """Of a row and of the column that matches it."""

    group: str | None  # With None it stands for all the groups that are not listed.
    name: str


def panel(city: Workspace, view: JourneysView) -> list[Component]:
    counted, noun = counted_for(city, view), journey_noun(city)
    groups = counted.groups
    parts = [
        heading(f"{noun.capitalize()} between {groups.noun}s", [words.caption(view, city)], None)
    ]
    if counted.pairs.empty:
        return [*parts, hint("There is nothing to show in this window."), *_other(city, counted)]
    listed = _listed(view, counted.totals)
    headings = [_Heading(group, groups.names[group]) for group in listed]
    notes = []
    if rest := len(counted.totals.index.difference(listed)):
        headings.append(_Heading(None, f"{rest:,} more"))
        notes.append(
            hint(
                f"The largest of {len(counted.totals):,} {groups.noun}s are listed, and {rest:,} "
                "more are summed. Choose any on the map; the download has them all."
            )
        )
    matrix = grid(
        "journey-matrix",
        f"{noun.capitalize()} from each row to each column",
        [],
        [],
        list(_cells(city, view, counted, headings)),
        columns=len(headings) + 2,
        style="journeys",
        prompt=_chosen_pair(city, view, counted) or "Choose a name or a cell to see it on the map.",
    )
    clear = [button("Clear the choice", NOTHING_CHOSEN, className="chip")]
    return [
        *parts,
        html.Div([matrix, *notes, *_other(city, counted), *(clear if view.chosen_groups else [])]),
        _totals(counted, listed, noun),
    ]


def _listed(view: JourneysView, totals: pd.DataFrame) -> list[str]:
    """The largest, with room made for those that are chosen."""
    most = MOST_GROUPS + 1 if len(totals) == MOST_GROUPS + 1 else MOST_GROUPS
    chosen = list(dict.fromkeys(view.chosen_groups))
    others = [group for group in totals.index if group not in chosen][: most - len(chosen)]
    listed = [group for group in totals.index if group in chosen or group in others]
    return [*listed, *(group for group in chosen if group not in listed)]


def _cells(
    city: Workspace, view: JourneysView, counted: Counted, headings: list[_Heading]
) -> Iterator[Cell]:
    """They come row by row, which is the order in which the arrow keys take them."""
    size = len(headings)
    index = pd.Index([group for group, _ in headings if group is not None])
    counts = np.zeros((size, size), np.int64)
    # A group that is not listed has the index -1, which is the row and the column of the rest.
    ends = tuple(index.get_indexer(counted.pairs[end]) for end in ("origin", "destination"))
    np.add.at(counts, ends, counted.pairs["journeys"].to_numpy())
    most = counts[: len(index), : len(index)].max(initial=1)
    none = f"none, or {words.few_people(city)}" if city.privacy.withholds else "none"

    def name_cell(row: int, column: int, of: _Heading) -> Cell:
        way, style = ("From", "side") if row else ("To", "top")
        ends = (of.group, None) if row else (None, of.group)
        if of.group is None:
            return Cell(row, column, None, f"{way} {of.name}", style, of.name)
        if of.group == (view.from_group if row else view.to_group):
            style += " marked"
        return Cell(row, column, None, f"{way} {of.name}", style, of.name, view.choosing(*ends))

    def total_cell(row: int, column: int, about: str, count: int) -> Cell:
        return Cell(
            row, column, None, f"{about}: {of_journeys(city, count)}", "total", _short(count, size)
        )

    yield Cell(
        0, 0, None, "Rows are origins, and columns destinations", "side corner", "From ↓ to →"
    )
    yield from (name_cell(0, column, each) for column, each in enumerate(headings, 1))
    yield Cell(0, size + 1, None, "The total of each row", "top total", "Total")
    for row, origin in enumerate(headings, 1):
        yield name_cell(row, 0, origin)
        for column, destination in enumerate(headings, 1):
            count, pair = int(counts[row - 1, column - 1]), (origin.group, destination.group)
            is_pair = None not in pair
            amount = of_journeys(city, count) if count else none
            styles = {
                "within": is_pair and row == column,
                "marked": view.marks(*pair),
                "chosen": is_pair and pair == (view.from_group, view.to_group),
            }
            yield Cell(
                row,
                column,
                round(min(count / most, 1) ** 0.6, 2) if count and is_pair else None,
                f"{origin.name} → {destination.name}: {amount}",
                " ".join(style for style, applies in styles.items() if applies),
                _short(count, size) if count else "·",
                view.choosing(*pair) if is_pair else None,
            )
        yield total_cell(row, size + 1, f"From {origin.name}", int(counts[row - 1].sum()))
    yield Cell(size + 1, 0, None, "The total of each column", "side total", "Total")
    for column, destination in enumerate(headings, 1):
        yield total_cell(
            size + 1, column, f"To {destination.name}", int(counts[:, column - 1].sum())
        )
    yield total_cell(size + 1, size + 1, "All that are shown", int(counts.sum()))
    if counted.other:
        yield Cell(size + 2, 0, None, f"Pairs with {words.few_people(city)}", "side", OTHER)
        yield total_cell(size + 2, size + 1, "The small pairs together", counted.other)


def _short(count: int, groups: int) -> str:
    """Write a count to fit in a matrix of so many groups. Its cell's tip has the whole figure."""
    if groups <= _ROOMY_GROUPS and count < 100_000:
        return f"{count:,}"
    if count < 10_000:
        return str(count)
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


def _chosen_pair(city: Workspace, view: JourneysView, counted: Counted) -> str:
    pairs, names = counted.pairs, counted.groups.names
    is_chosen = (pairs["origin"] == view.from_group) & (pairs["destination"] == view.to_group)
    for origin, destination, journeys, people in pairs[is_chosen].itertuples(index=False):
        count = f"{of_journeys(city, journeys)}, by {city.words.of_people(people)}"
        return f"{names[origin]} → {names[destination]}: {count}."
    return ""


def _other(city: Workspace, counted: Counted) -> list[Component]:
    noun, few = journey_noun(city), words.few_people(city)
    if counted.other:
        return [hint(f"{OTHER}: {counted.other:,} {noun} in pairs with {few}, in no total.")]
    if counted.table.attrs[WITHHELD] or city.privacy.blurs:
        return [hint(f"Pairs with {few} are left out.")]
    return []


def _totals(counted: Counted, listed: list[str], noun: str) -> Component:
    groups = counted.groups
    rows = [
        [
            groups.names[group],
            f"{row['out']:,.0f}",
            f"{row['in']:,.0f}",
            phrases.signed(row["net"], f"{abs(row['net']):,.0f}"),
            "–" if np.isnan(row["within_share"]) else phrases.percent(row["within_share"]),
        ]
        for group, row in counted.totals[counted.totals.index.isin(listed)].iterrows()
    ]
    notes = [f"Net is In minus Out. Within is the share of the {noun} from it that also end there."]
    if (share := counted.table.attrs[WITHHELD_SHARE]) > _MISLEADING_SHARE:
        notes.append(
            f"These figures leave out {phrases.percent(share)} of the {noun}, so Out and In are "
            "too low and Within may be too high. A longer window leaves out less."
        )
    return section(
        "Across its boundary, and within it",
        table(
            [groups.noun.capitalize(), "Out", "In", "Net", "Within"], rows, "scores journey-totals"
        ),
        *map(hint, notes),
    )
