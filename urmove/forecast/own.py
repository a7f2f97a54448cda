"""A researcher's own forecast, as one function, for the backtest to score beside ours."""

from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from urmove.arrays import Floats, Ints
from urmove.clock import local_index, local_time
from urmove.errors import UrmoveError
from urmove.forecast.model import CHANCES_AT_ONCE, MINUTES, Crowd, Model
from urmove.forecast.result import OFFLINE
from urmove.store.visits import Visits

_SUM_WITHIN = 1e-4


class Known:
    """All that a forecast made `at` one moment may use, and nothing that came later.

    `states` are the places' ids and then `(offline)`. No privacy rule applies here.
    """

    def __init__(self, model: Model) -> None:
        self._model, self._zone = model, model.snapshot.zone
        self.at = local_time(model.at_us, self._zone)
        self.states = model.level.places.labels.append(pd.Index([OFFLINE]))

    def visits(self, last: timedelta) -> pd.DataFrame:
        """Those of the last stretch of time, by start: `user`, `state`, `start` and `end`.

        `state` is a position in `states`, and `end` is NaT for a visit that is still open.
        """
        at_us = self._model.at_us
        return self.table(
            self._model.level.visits(at_us - last // timedelta(microseconds=1), at_us + 1)
        )

    def table(self, visits: Visits) -> pd.DataFrame:
        # Origins and profiles are left out: a later row can change them.
        start, end = (local_index(us, self._zone) for us in (visits.start_us, visits.end_us))
        end = end.where(visits.end_us <= self._model.at_us)
        return pd.DataFrame(
            {"user": visits.user, "state": visits.place, "start": start, "end": end}
        )


# From what is known and some people's open visits, to chances by person, minute and state.
Forecaster: TypeAlias = Callable[[Known, pd.DataFrame], ArrayLike]


def as_model(forecaster: Forecaster) -> type[Model]:
    return type("Own", (_Own,), {"forecaster": staticmethod(forecaster)})


class _Own(Model):
    forecaster: Forecaster

    def for_people(self, rows: Ints) -> Floats:
        shape = len(rows), MINUTES, self.offline + 1
        chances = np.asarray(self.forecaster(self._known, self._known.table(self.connected[rows])))
        if chances.shape != shape:
            raise UrmoveError(
                f"A model must give chances by person, minute and state: {shape}, and not "
                f"{chances.shape}."
            )
        if not ((chances >= 0).all() and np.allclose(chances.sum(axis=2), 1, 0, _SUM_WITHIN)):
            raise UrmoveError("A model's chances must be 0 or more, and sum to 1 for each minute.")
        return chances.astype(float, copy=False)

    def crowd(self) -> Crowd:
        """The sum over those connected now."""
        everyone, people = np.arange(len(self.connected)), np.zeros((MINUTES, self.offline + 1))
        at_once = max(CHANCES_AT_ONCE // people.size, 1)
        for first in range(0, len(everyone), at_once):
            people += self.for_people(everyone[first : first + at_once]).sum(axis=0)
        return Crowd(people[:, :-1])

    @cached_property
    def _known(self) -> Known:
        return Known(self)

    def _only_scored(self, *_: Any, **__: Any) -> NoReturn:
        raise UrmoveError("A model of your own is only scored, by `backtest`.")

    from_place = rests_on_enough = basis = _only_scored
