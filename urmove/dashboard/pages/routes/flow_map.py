"""The flow map: arrows between clusters of places, and each cluster's moves in and out."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from urmove.common.arrays import Ints
from urmove.dashboard.pages.routes import clusters
from urmove.dashboard.pages.routes.notices import flows_notice
from urmove.dashboard.pages.routes.view import RoutesView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Arrow, Disc, FlowMap, Frame, Notice, Row, Scene
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.place_panel import place_panel
from urmove.dashboard.ui.widgets import bar, figures, heading, hint, key, keys, section
from urmove.mobility.clustered_flows import ClusteredFlows
from urmove.output import phrases
from urmove.output.colours import ARRIVING, FLOW, LEAVING
from urmove.workspace import Workspace

_NOTE_LETTERS = 36
_SHOW_ALL: tuple[str, Change] = "Show all flows", {"place": None}
_MOST_ROWS = 6
_MOST_DISCS = 400
_WIDEST_PX = 13
_BEYOND_SCALE = 1.4  # A window may be busier than the one that set the scale.


def scene(city: Workspace, view: RoutesView) -> Scene:
    flows = clusters.flows_of(city, view)
    return Scene(
        view,
        [_frame(city, view, flows)],
        _legend(city, view),
        _panel(city, view, flows),
        zoom_parameter="closer" if view.clusters else "",
    )


def frame(city: Workspace, view: RoutesView) -> Frame:
    return _frame(city, view, clusters.flows_of(city, view))


def _frame(city: Workspace, view: RoutesView, flows: ClusteredFlows) -> Frame:
    chosen = _chosen_group(city, view, flows)
    listed = np.arange(len(flows.moves))
    if chosen is not None:
        listed = listed[(flows.origin == chosen) | (flows.destination == chosen)]
    has_ends = flows.on_map[flows.origin[listed]] & flows.on_map[flows.destination[listed]]
    drawn = listed[has_ends][: view.arrows]
    moves = city.words.moves
    counts = [
        (f"{flows.table['moves'].sum():,}", f"{moves} shown"),
        (f"{len(drawn):,}", f"of {len(listed):,} flows" if len(drawn) < len(listed) else "flows"),
    ]
    if len(flows.table):
        counts.insert(1, (phrases.percent(flows.shown_share), f"of all {moves}"))
    return Frame(
        counts,
        f"Largest flows, in {moves}",
        [_row(flows, int(flow), chosen, flows.moves[listed[0]]) for flow in listed[:_MOST_ROWS]],
        flow_map=_picture(city, view, flows, drawn, chosen),
        notice=_notice(city, view, flows, len(listed)),
    )


def _chosen_group(city: Workspace, view: RoutesView, flows: ClusteredFlows) -> int | None:
    if view.place is None:
        return None
    return int(flows.groups.of_place[city.places(view.by).code(view.place)])


def _colour(flows: ClusteredFlows, flow: int, chosen: int | None) -> str:
    if chosen is None:
        return FLOW
    return ARRIVING if flows.destination[flow] == chosen else LEAVING


def _row(flows: ClusteredFlows, flow: int, chosen: int | None, most: int) -> Row:
    groups = flows.groups
    origin, destination = flows.origin[flow], flows.destination[flow]
    other = destination if origin == chosen else origin
    return Row(
        groups.names[origin],
        f"{flows.moves[flow]:,}",
        flows.moves[flow] / most,
        _colour(flows, flow, chosen),
        {"place": groups.ids[other]},
        f"→ {phrases.shortened(groups.names[destination], _NOTE_LETTERS)}",
    )


def _picture(
    city: Workspace, view: RoutesView, flows: ClusteredFlows, drawn: Ints, chosen: int | None
) -> FlowMap:
    scale = clusters.scale_of(city, view)
    joined = {*flows.origin[drawn].tolist(), *flows.destination[drawn].tolist()}
    if chosen is not None and flows.on_map[chosen]:
        joined.add(chosen)
    busy = np.flatnonzero(flows.on_map & (flows.totals > 0))
    busiest = busy[np.argsort(-flows.totals[busy], kind="stable")[:_MOST_DISCS]].tolist()
    shown = sorted({*busiest, *joined}, key=lambda group: (-flows.totals[group], group))
    discs = [_disc(city, flows, group, scale.most_total) for group in shown]
    for disc, group in zip(discs, shown, strict=True):
        disc.is_chosen = group == chosen
        disc.is_faded = chosen is not None and group not in joined
    disc_of = {group: index for index, group in enumerate(shown)}
    # A chosen place's flows fade against each other, or a quiet place's would all be faint.
    largest = flows.moves[drawn].max(initial=1)
    arrows = [
        Arrow(
            disc_of[flows.origin[flow]],
            disc_of[flows.destination[flow]],
            _width_px(flows.moves[flow] / scale.most_flow),
            round(float(flows.moves[flow] / largest), 2),
            _colour(flows, flow, chosen),
            f"{flows.moves[flow]:,} {city.words.moves}",
        )
        for flow in drawn[::-1]
    ]
    return FlowMap(discs, arrows, ARRIVING, LEAVING, clusters.radius_m(city, view))


def _disc(city: Workspace, flows: ClusteredFlows, group: int, most_total: int) -> Disc:
    arriving, leaving = int(flows.arriving[group]), int(flows.leaving[group])
    tip = f"{city.words.moves.capitalize()} shown: {arriving:,} in, {leaving:,} out"
    if flows.within[group]:
        tip += f", {flows.within[group]:,} within"
    return Disc(
        flows.groups.ids[group],
        flows.lon_lat[group].round(6).tolist(),
        flows.groups.names[group],
        tip,
        round(min(float(flows.totals[group] / most_total) ** 0.5, _BEYOND_SCALE), 2),
        round(arriving / (arriving + leaving), 2) if arriving + leaving else None,
    )


def _width_px(share: float) -> float:
    return round(1.5 + (_WIDEST_PX - 1.5) * min(float(share), _BEYOND_SCALE), 1)


def _notice(city: Workspace, view: RoutesView, flows: ClusteredFlows, listed: int) -> Notice | None:
    notice = flows_notice(city, view, flows.table)
    if notice and len(flows.moves):
        notice.urgent = False
    if notice and view.clusters:
        notice.actions = [action for action in notice.actions if "by" not in action[1]]
    elif notice and notice.actions:
        notice.actions.insert(0, ("Show clusters", {"clusters": 1}))
    if listed or flows.table.empty:
        return notice
    if len(flows.moves):
        text, action = "No flow that can be shown starts or ends here.", _SHOW_ALL
    else:
        text = f"All the {city.words.moves} shown are within clusters."
        action = f"Show {city.words.place}s", {"clusters": 0, "by": "ap"}
    others = notice or Notice("")
    return Notice(f"{text} {others.text}".strip(), [action, *others.actions], urgent=True)


def _legend(city: Workspace, view: RoutesView) -> list[Component]:
    most, moves = clusters.scale_of(city, view).most_flow, city.words.moves
    samples = sorted({max(float(f"{most * part:.1g}"), 1) for part in (0.15, 0.45, 0.9)})
    widths = [key("line", FLOW, f"{count:,.0f}", _width_px(count / most)) for count in samples]
    note = f"A disc's area is its {moves} in, out and within."
    if radius_m := clusters.radius_m(city, view):
        is_finest = radius_m == clusters.radii(city, view).finest_m
        note += f" It joins the {city.words.place}s within about {phrases.distance(radius_m)}."
        note += " Smaller clusters would show little." if is_finest else " Zoom in to split it."
    return [
        html.H3(f"{moves.capitalize()} along each arrow"),
        keys(*widths),
        keys(key("ring", ARRIVING, "Coming in"), key("ring", LEAVING, "Going out")),
        hint(note),
    ]


def _panel(city: Workspace, view: RoutesView, flows: ClusteredFlows) -> list[Component]:
    chosen = _chosen_group(city, view, flows)
    if chosen is None or view.place is None:
        return []
    size = flows.groups.frame["places"].iloc[chosen]
    if size == 1:
        return place_panel(city, view)
    members = f"{size:,} {city.words.place}s, with {city.places().name_of(view.place)}"
    totals = {"in": flows.arriving, "out": flows.leaving, "within": flows.within}
    ways = [
        ("Came from", flows.destination, flows.origin, ARRIVING),
        ("Went to", flows.origin, flows.destination, LEAVING),
    ]
    panel = [
        heading(flows.groups.names[chosen], [members, words.caption(view, city)], {"place": None}),
        figures(
            (f"{total[chosen]:,}" if total[chosen] else "–", f"{city.words.moves} {way}")
            for way, total in totals.items()
        ),
        hint("These are sums of the flows shown."),
    ]
    for title, here, there, colour in ways:
        largest = np.flatnonzero(here == chosen)[:_MOST_ROWS]
        rows = [
            bar(
                flows.groups.names[there[flow]],
                f"{flows.moves[flow]:,}",
                flows.moves[flow] / flows.moves[largest[0]],
                colour,
                {"place": flows.groups.ids[there[flow]]},
            )
            for flow in largest
        ]
        nothing = hint(f"No {city.words.moves} to show in this window.")
        panel.append(section(f"{title}, in {city.words.moves}", *(rows or [nothing])))
    return panel
