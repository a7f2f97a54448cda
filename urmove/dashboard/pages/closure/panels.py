"""The controls of a closure, and the panel of its detours and of who is cut off."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.closure.view import LOADS, ClosureView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.widgets import bar, button, field, figures, heading, hint, section
from urmove.mobility.closure import ASSUMPTION, Closure
from urmove.output.colours import DISTINCT
from urmove.output.detours import SHUT_COLOUR, closure_title, further, longest_detours
from urmove.workspace import Workspace

DETOUR_COLOUR = DISTINCT[3]
_MOST_PLACES = 8
_NO_BREAK = "\N{NO-BREAK SPACE}"


def closure_fields(city: Workspace, view: ClosureView) -> list[Component]:
    if not (view.is_closure and city.streets):
        return []
    chips = [button("Draw an area", {"fencing": 1}, className="chip")]
    parts = [hint("Click a street on the map to close it.")]
    if view.closed:
        chips.append(button("Open all", {"closed": None}, className="chip"))
        parts = [choice(view, "load", "Load", LOADS)]
    return [field("Closure", *parts, html.Div(chips, className="chips"))]


def details(city: Workspace, view: ClosureView, closure: Closure) -> list[Component]:
    return [
        heading(closure_title(closure), [words.caption(view, city)], {"closed": None}),
        html.P(ASSUMPTION),
        section("Cut off", *_cut_off(city, closure)),
        section("Detours", *_detours(city, view, closure)),
        hint("Click another street to close it too, or a closure to open it."),
    ]


def _detours(city: Workspace, view: ClosureView, closure: Closure) -> list[Component]:
    flows, moves = longest_detours(closure), city.words.moves
    if flows.empty:
        return [hint("No flow that is shown would go another way.")]
    lengths = [
        (further(closure.mean_detour_m), "mean detour"),
        (further(closure.longest_detour_m), "longest detour"),
    ]
    parts = [figures(lengths)]
    for rank, flow in enumerate(flows.itertuples(), 1):
        parts.append(
            bar(
                flow.origin_name,
                further(flow.detour_m),
                flow.detour_m / max(closure.longest_detour_m, 1),
                DETOUR_COLOUR,
                {"detour": None if rank == view.detour else rank},
                f"and {flow.destination_name} · {flow.moves:,} {moves} · "
                + f"{flow.before_m:,.0f} m becomes {flow.after_m:,.0f} m".replace(" ", _NO_BREAK),
            )
        )
    return [*parts, hint("Choose one to see its way round.")]


def _cut_off(city: Workspace, closure: Closure) -> list[Component]:
    places, moves = closure.cut_off, city.words.moves
    if places.empty:
        return [hint("Nobody: every flow that is shown still has a way.")]
    rows = [
        bar(place.name, f"{place.moves:,}", place.moves / places["moves"].max(), SHUT_COLOUR)
        for place in places.head(_MOST_PLACES).itertuples()
    ]
    text = f"The {moves} to and from each place that could not be made on the streets of this map."
    if len(places) > _MOST_PLACES:
        text += f" The download has all {len(places):,} places."
    return [*rows, hint(text)]
