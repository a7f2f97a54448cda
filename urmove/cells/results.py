"""What the predictors said in a replay, and its form as plain data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from urmove.cells.composite import Route
from urmove.cells.predicting import Prediction


class Matched(NamedTuple):
    """What `routes` saw at one step. `route.align(history)` lines the two up."""

    history: list[str]
    route: Route | None  # the best match, as it stood then
    similarity: float
    onward: frozenset[str]  # the bases whose best routes go on through the next cell


class Run(NamedTuple):
    predictions: list[Prediction]
    memory: int


@dataclass
class Results:
    """The runs so far, by model. The run of "routes" also fills `matches` and `routes`."""

    runs: dict[str, Run] = field(default_factory=dict)
    matches: list[Matched] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)

    def as_plain(self) -> dict[str, Any]:
        """Give what JSON can hold. Each state of a route is listed once, and known by number."""
        matched = (each.route for each in self.matches if each.route)
        states = list(dict.fromkeys([*self.routes, *matched]))
        number: dict[Route | None, int] = {route: index for index, route in enumerate(states)}
        return {
            "runs": {model: list(run) for model, run in self.runs.items()},
            "states": [vars(route) for route in states],
            "routes": len(self.routes),
            "matches": [
                [history, number.get(route), similarity, sorted(onward)]
                for history, route, similarity, onward in self.matches
            ],
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        states = {number: Route(**fields) for number, fields in enumerate(plain["states"])}
        matches = [
            Matched(history, states.get(state), similarity, frozenset(onward))
            for history, state, similarity, onward in plain["matches"]
        ]
        runs = {model: Run(*run) for model, run in plain["runs"].items()}
        return cls(runs, matches, [*states.values()][: plain["routes"]])
