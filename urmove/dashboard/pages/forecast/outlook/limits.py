"""Limits on the page: typing one, and the list of the hours that may pass one."""

import re
from itertools import count
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.forecast.outlook.tables import limits_of
from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.pages.trends.selection import EVERYWHERE
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.inputs import action, entry
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import bar, hint, section
from urmove.errors import UrmoveError
from urmove.output.colours import GREY
from urmove.output.outlook_hours import ABOUT_CHANCES, limit_notes
from urmove.output.selection import Selection
from urmove.pipeline.capacities import set_capacity
from urmove.trends.capacity import area_outlines
from urmove.workspace import Workspace, stored_state

CHANCE_COLOURS = {"likely": "#d6247f", "possible": "#8f6bff"}
SET_LIMIT = "limit"
_MOST_LIMITS_LISTED = 12
_THOUSANDS = re.compile(r"[,\s](?=\d{3}\b)")


def limit_of(city: Workspace, view: OutlookView, selection: Selection) -> pd.Series | None:
    """A drawn area has the limit of the saved area that holds the same places."""
    by, ids = "area" if view.outline else view.by, set(selection.ids or ())
    limits = limits_of(city, view)
    own = (row for _, row in limits[limits["by"] == by].iterrows() if set(row["places"]) == ids)
    return next(own, None)


def codes_of_limits(city: Workspace, by: str) -> dict[tuple[str, str], list[int]]:
    """Give the dots that stand for each limit on the map of places, or of zones."""
    aps, labels = city.places().frame, city.places(by).labels
    zone_of = aps.set_index("ap")["zone"].fillna(aps.set_index("ap", drop=False)["ap"])
    codes = {}
    for level, ap, ids in city.capacities()[["by", "ap", "places"]].to_numpy():
        shown = list(ids)
        if level == "zone" and by == "ap":
            shown = aps["ap"][aps["zone"] == ap].tolist()
        elif level != "zone" and by == "zone":
            shown = zone_of.reindex(shown).unique().tolist()
        codes[level, ap] = [code for code in labels.get_indexer(shown).tolist() if code >= 0]
    return codes


def set_limit(city: Workspace, view: OutlookView, selection: Selection, typed: str) -> None:
    """An empty field removes the limit."""
    if not (selection.ids and view.has_limits(city)):
        raise UrmoveError("Choose a place, or draw an area, before you give it a limit.")
    try:
        capacity = float(_THOUSANDS.sub("", typed)) if typed.strip() else None
    except ValueError:
        raise UrmoveError("A limit is a number above 0.") from None
    limit = limit_of(city, view, selection)
    if capacity is None:
        if limit is not None:
            set_capacity(city.path, limit["ap"], None, by=limit["by"])
    elif view.outline:
        taken = set(city.capacities()["ap"])
        unused = next(name for n in count(1) if (name := f"Area {n}") not in taken)
        name = unused if limit is None else limit["ap"]
        set_capacity(city.path, name, capacity, area=outlines.from_text(view.outline))
    else:
        set_capacity(city.path, selection.ids[0], capacity, by=view.by)


def limit_field(city: Workspace, limit: pd.Series | None, counted: str) -> list[Component]:
    if isinstance(city, Audience):
        return []
    typed = None if limit is None else f"{limit['capacity']:.12g}"
    options: dict[str, Any] = {"placeholder": "None", "inputMode": "numeric"}
    parts = [entry(SET_LIMIT, f"Limit, in {counted} an hour", typed, acts=True, **options)]
    if limit is not None:
        parts.append(action("Remove", SET_LIMIT, className="chip"))
    return [html.Div(parts, id="limit-field")]


def over_section(city: Workspace, view: OutlookView, over: pd.DataFrame) -> list[Component]:
    limits = limits_of(city, view)
    if limits.empty:
        return []
    peaks = (over["expected"] / over["capacity"]).groupby([over["by"], over["ap"]]).max()
    listed = sorted(limits.itertuples(), key=lambda limit: -peaks.get((limit.by, limit.ap), -1))
    rows = []
    for limit in listed[:_MOST_LIMITS_LISTED]:
        own = over[(over["by"] == limit.by) & (over["ap"] == limit.ap)]
        worst = next((chance for chance in CHANCE_COLOURS if (own["chance"] == chance).any()), "")
        rows.append(
            bar(
                str(limit.name),
                f"limit {limit.capacity:,.12g}",
                min(len(own) / (24 * view.ahead_days), 1),
                CHANCE_COLOURS.get(worst, GREY),
                _choosing(city, str(limit.by), str(limit.ap)),
                "\n".join(limit_notes(own)),
            )
        )
    if (more := len(listed) - len(rows)) > 0:
        rows.append(hint(f"And {more:,} more limits. The download has every hour."))
    return [section("Hours over a limit", *rows, hint(ABOUT_CHANCES))]


def _choosing(city: Workspace, by: str, ap: str) -> Change | None:
    if by != "area":
        return {"by": by, "clicked": ap}
    if not city.scope.has_areas:
        return None
    outline = outlines.to_text(area_outlines(stored_state(city).tables)[ap], city.places())
    return EVERYWHERE | {"outline": outline} if outline else None
