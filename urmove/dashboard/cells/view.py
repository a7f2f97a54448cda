"""What one viewer has chosen on the Cells page."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from urmove.cells import DEFAULT_MODEL, HISTORY_CELLS, MODELS, THRESHOLD

TABS = {"trip": "Trip", "bases": "Bases", "routes": "Learnt routes", "scores": "Scores"}
HISTORY_RANGE = 1, 30


@dataclass(frozen=True)
class CellsView:
    log: str | None = None
    tab: str = "trip"
    trip: int | None = None  # from 1; None leaves it to the page
    route: int = 1  # by rank
    place: str | None = None  # a base
    predictor: str = DEFAULT_MODEL
    threshold: float = THRESHOLD
    history: int = HISTORY_CELLS

    @staticmethod
    def of(raw: Mapping[str, Any], logs: Collection[str]) -> "CellsView":
        """Anyone can edit an address, so nonsense is passed over."""
        given: dict[str, Any] = {"log": next(iter(logs), None)}
        for name, choices in [("log", logs), ("tab", TABS), ("predictor", MODELS)]:
            if isinstance(raw.get(name), str) and raw[name] in choices:
                given[name] = raw[name]
        for name, kind, (least, most) in [
            ("trip", int, (1, math.inf)),
            ("route", int, (1, math.inf)),
            ("history", int, HISTORY_RANGE),
            ("threshold", float, (0, 1)),
        ]:
            with suppress(KeyError, ValueError, TypeError, OverflowError):
                if math.isfinite(value := kind(raw[name])):
                    given[name] = min(max(value, least), most)
        if isinstance(raw.get("place"), str):
            given["place"] = raw["place"]
        return CellsView(**given)
