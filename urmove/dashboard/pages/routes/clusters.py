"""Which clusters the flow map has for a view, and how large its arrows and discs are."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from urmove.dashboard.pages.routes.view import RoutesView
from urmove.dashboard.ui.opening import opening_bounds, opening_view
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.mobility.clustered_flows import ClusteredFlows, Radii, radii_for
from urmove.mobility.grouping import CLUSTER_RADII_M, Grouping, each_alone
from urmove.workspace import Workspace

_LEAST_FULL_SCALE = 10


class FlowScale(NamedTuple):
    """The moves of the widest arrow and of the largest disc."""

    most_flow: int
    most_total: int


def radius_m(city: Workspace, view: RoutesView) -> int | None:
    """It is None if each place stands alone, and it does not change while a day is played."""
    return radii(city, view).at_zoom_m(view.closer) if view.clusters else None


def radii(city: Workspace, view: RoutesView) -> Radii:
    return _radii(city, _busiest(city, view))


def flows_of(city: Workspace, view: RoutesView) -> ClusteredFlows:
    return _flows(city, view, radius_m(city, view))


def scale_of(city: Workspace, view: RoutesView) -> FlowScale:
    return _scale(city, _busiest(city, view), radius_m(city, view))


def _flows(city: Workspace, view: View, radius_m: int | None) -> ClusteredFlows:
    groups = _groups(city, view.by, radius_m)
    return ClusteredFlows(groups, view.window(city).flows_between(groups))


@remembered(2 * len(CLUSTER_RADII_M), coarse_version)
def _groups(city: Workspace, by: str, radius_m: int | None) -> Grouping:
    return each_alone(city.places(by)) if radius_m is None else city.grouping(radius_m=radius_m)


def _busiest(city: Workspace, view: RoutesView) -> View:
    """The view's days at the time that is usually busiest, which may not have come yet today."""
    usual = opening_view(city).widened(view.minutes)
    is_unfinished = city.manifest.has_live_rows and view.day == city.days[1]
    day = usual.day if is_unfinished else view.day
    return replace(view.question(), day=day, minute=usual.minute).fitted(city)


@remembered(32, coarse_version)
def _radii(city: Workspace, busiest: View) -> Radii:
    bounds = opening_bounds(city)
    box = (bounds[0][1], bounds[0][0], bounds[1][1], bounds[1][0]) if bounds else None
    return radii_for(cache(partial(_flows, city, busiest)), box)


@remembered(64, coarse_version)
def _scale(city: Workspace, busiest: View, radius_m: int | None) -> FlowScale:
    flows = _flows(city, busiest, radius_m)
    return FlowScale(
        int(flows.moves.max(initial=_LEAST_FULL_SCALE)),
        int(flows.totals.max(initial=_LEAST_FULL_SCALE)),
    )
