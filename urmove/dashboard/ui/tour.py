"""The demo's stories, each as a view of the real pages."""

from typing import Any, NamedTuple

from urmove.demo import is_demo
from urmove.workspace import Workspace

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
        "model: green is right, pale green a near miss, orange wrong.",
        {"page": "cells"},
    ),
]


def stops_for(city: Workspace) -> list[dict[str, Any]]:
    return [stop._asdict() for stop in _STOPS] if is_demo(city) else []
