"""A researcher's own forecast, as one function, for the backtest to score beside ours."""

from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from urmove.common.arrays import Floats, Ints
from urmove.common.clock import local_index, local_time
from urmove.errors import UrmoveError
from urmove.forecast.model import CHANCES_AT_ONCE, MINUTES, Crowd, Model
from urmove.forecast.result import OFFLINE
from urmove.store.visits import Visits

_SUM_WITHIN = 1e-4


class Known:
    """What your own forecast model may read: everything up to one moment, and nothing later.

    A model is a function of `known` and `people`, which `Workspace.backtest` calls. `people` has
    the open visits of those to forecast, with the columns of `visits`. The function returns an
    array of chances by person, minute (1 to 15) and state, in which each minute sums to 1. No
    privacy rule applies to what it reads.

    Attributes:
        at: The moment of the forecast.
        states: The places' ids, and then "(offline)".

    Example:
        >>> import numpy as np
        >>> def nobody_moves(known, people):
        ...     chances = np.zeros((len(people), 15, len(known.states)))
        ...     chances[np.arange(len(people)), :, people["state"]] = 1
        ...     return chances
        >>> city = urmove.Workspace("angers")
        >>> city.backtest(models=[nobody_moves], every_minutes=97).summary()
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.at = local_time(model.at_us, model.snapshot.zone)
        self.states = model.level.places.labels.append(pd.Index([OFFLINE]))

    def visits(self, last: timedelta | str) -> pd.DataFrame:
        """List the visits of the last stretch of time before `at`.

        Args:
            last: The length of that stretch, like "1h", or a timedelta.

        Returns:
            A row for each visit, in order of start: `user` (a pseudonym), `state` (a position in
            `states`), `start`, and `end`, which is NaT if the visit is still open.

        Example:
            >>> def follow_the_crowd(known, people):
            ...     counts = np.bincount(known.visits("1h")["state"], minlength=len(known.states))
            ...     return np.tile((counts + 1) / (counts + 1).sum(), (len(people), 15, 1))
            >>> city.backtest(models=[follow_the_crowd], every_minutes=97).summary()
        """
        if not isinstance(last, timedelta | str):
            raise UrmoveError(f"Give a length of time, such as '1h' or a timedelta, not {last!r}.")
        at_us = self._model.at_us
        last_us = pd.Timedelta(last) // timedelta(microseconds=1)
        return _table(self._model, self._model.level.visits(at_us - last_us, at_us + 1))


# A forecaster takes what is known and some people's open visits. It returns chances by person,
# minute and state.
type Forecaster = Callable[[Known, pd.DataFrame], ArrayLike]


def as_model(name: str, forecaster: Forecaster) -> type[Model]:
    return type(name, (_Own,), {"forecaster": staticmethod(forecaster)})


class _Own(Model):
    forecaster: Forecaster

    def for_people(self, rows: Ints) -> Floats:
        shape = len(rows), MINUTES, self.offline + 1
        given = self.forecaster(self._known, _table(self, self.connected[rows]))
        if fault := _fault(given, shape):
            moment = f"{self._known.at:%Y-%m-%d %H:%M}"
            raise UrmoveError(f"At {moment}, the model {type(self).__name__!r} gave {fault}.")
        return np.asarray(given, float)

    def crowd(self) -> Crowd:
        """Add up the chances of everyone who is connected now."""
        everyone = np.arange(len(self.connected))
        people = np.zeros((MINUTES, self.offline + 1))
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


def _table(model: Model, visits: Visits) -> pd.DataFrame:
    # Origins and profiles are left out: a later row can change them.
    start, end = (local_index(us, model.snapshot.zone) for us in (visits.start_us, visits.end_us))
    end = end.where(visits.end_us <= model.at_us)
    return pd.DataFrame({"user": visits.user, "state": visits.place, "start": start, "end": end})


def _fault(given: ArrayLike, shape: tuple[int, ...]) -> str | None:
    chances = np.asarray(given)
    if chances.shape != shape:
        found = chances.shape or type(given).__name__
        return f"{found}, not an array by person, minute and state: {shape}"
    wrong = chances[~(chances >= 0)]
    if wrong.size:
        return f"a chance of {wrong[0]}"
    sums = chances.sum(axis=2)
    wrong = sums[np.abs(sums - 1) > _SUM_WITHIN]
    if wrong.size:
        return f"chances for one minute that sum to {wrong[0]:g}, not 1"
    return None
