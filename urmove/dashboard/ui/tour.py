"""The demo's stories, each as a view of the real pages, and the way to the real sample."""

from typing import Any, NamedTuple

from dash.development.base_component import Component

from urmove.dashboard.ui.widgets import button
from urmove.demo import is_demo
from urmove.demo.sample import SAMPLE_NAME
from urmove.workspace import Workspace

SAMPLE = "sample"  # This parameter is 1 while a viewer of the demo visits the real sample.
_TUESDAY = {"day": "2026-05-12", "by": "ap"}


class Stop(NamedTuple):
    title: str
    text: str
    view: dict[str, Any]
    plays: bool = False


_STOPS = [
    Stop(
        "A city wakes up",
        "Each dot is a Wi-Fi access point, and grows with the people connected to it. Commuters "
        "arrive by the station, and spread through the centre. All of them are simulated.",
        _TUESDAY | {"page": "explore", "minute": 420, "minutes": 30},
        plays=True,
    ),
    Stop(
        "Who is where",
        "At lunch, Swedish leads around the Swedish theatre, and the tourists' "
        "languages at the cathedral and the market.",
        _TUESDAY | {"page": "explore", "overlay": "language", "minute": 720, "minutes": 60},
    ),
    Stop(
        "The way home",
        "Moves from one access point to the next add up to routes. Nobody told urmove about "
        "trams, yet the best routes of the rush hour follow their lines, stop by stop.",
        _TUESDAY | {"page": "routes", "minute": 960, "minutes": 60},
    ),
    Stop(
        "An unusual evening",
        "Each hour is set against the same hour on other days. One evening stands out from the "
        "whole log: a concert on Senaatintori, and the trams that brought its audience.",
        {"page": "explore", "ask": "unusual", "by": "ap", "day": "2026-05-16"}
        | {"minute": 1140, "minutes": 120},
    ),
    Stop(
        "The next quarter of an hour",
        "Someone has just connected here. The dots are where they may be, minute by minute, "
        "from what others did before.",
        _TUESDAY | {"page": "forecast", "minute": 960},
    ),
    Stop(
        "One phone, without GPS",
        "From nothing but the cells that a phone passes, urmove learns its owner's usual places "
        "and routes, and guesses at each step where this trip will end. Each strip below is a "
        "model: green is right and orange is wrong.",
        {"page": "cells"},
    ),
    Stop(
        "Real footfall, and a cyclone",
        "These counts are real. Central Auckland was busier in February 2024 than a year before, "
        "and the dip in the grey line is part of why. In Cyclone Gabrielle, Monday 13 February "
        "2023 had under half of a usual Monday's footfall.",
        {"page": "trends", SAMPLE: 1, "since": "2024-02-01", "until": "2024-02-29"},
    ),
]


def stops_for(city: Workspace, *, is_visiting: bool = False) -> list[dict[str, Any]]:
    return [stop._asdict() for stop in _STOPS] if is_visiting or is_demo(city) else []


def other_city_button(city: Workspace, *, is_visiting: bool) -> list[Component]:
    """It leads from the demo to the real sample, or back."""
    if is_visiting:
        return [button("Back to the demo", {SAMPLE: None, "page": "explore"}, id="other-city")]
    about = f"{SAMPLE_NAME}: two years of real pedestrian counts"
    visit = button("Real data", {SAMPLE: 1, "page": "trends"}, id="other-city", title=about)
    return [visit] if is_demo(city) else []
