"""A researcher's own predictor, wrapped so that a malformed answer is an error and not a score."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from numbers import Real

from urmove.cells.predicting import Predictor
from urmove.errors import UrmoveError

_METHODS = "leave", "enter", "arrive", "memory"
_SUM_WITHIN = 1e-4


class OwnPredictor:
    def __init__(self, name: str, make: Callable[[], Predictor], bases: Collection[str]) -> None:
        if not callable(make):
            raise UrmoveError(f"For {name!r}, give the class, or a function that makes a new one.")
        self._name = name
        self._made = make()
        self._bases = bases
        if lacking := [method for method in _METHODS if not hasattr(self._made, method)]:
            raise UrmoveError(f"The predictor {name!r} has no method {', '.join(lacking)}.")

    def leave(self, base: str, time: datetime) -> None:
        self._made.leave(base, time)

    def enter(self, cell: str, time: datetime) -> Mapping[str, float]:
        chances = self._made.enter(cell, time)
        if fault := self._fault(chances):
            raise UrmoveError(f"At {time:%Y-%m-%d %H:%M:%S}, the predictor {self._name!r} {fault}.")
        return chances

    def arrive(self, base: str, time: datetime) -> None:
        self._made.arrive(base, time)

    def memory(self) -> int:
        return self._made.memory()

    def _fault(self, chances: object) -> str | None:
        if not isinstance(chances, Mapping):
            return f"gave {type(chances).__name__}, not a dict of probabilities ({{}} for none)"
        for base, chance in chances.items():
            if base not in self._bases:
                return f"named {base!r}, which is not a base. Ids are text, as `arrive` gets them"
            if not (isinstance(chance, Real) and float(chance) >= 0):
                return f"gave {base!r} the probability {chance!r}"
        total = sum(chances.values())
        return f"gave probabilities that sum to {total:g}" if total > 1 + _SUM_WITHIN else None
