"""A forecast made at one moment, as tables with a row for each minute ahead."""

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.arrays import Floats
from urmove.clock import local_time
from urmove.errors import UrmoveError
from urmove.forecast.chain import MINUTES, Chain
from urmove.forecast.models import MODELS, REPLAYS
from urmove.ids import pseudonyms
from urmove.privacy import WITHHELD, Privacy
from urmove.store.manifest import read_key
from urmove.store.snapshot import Snapshot

OFFLINE = "(offline)"
ELSEWHERE = "(elsewhere)"
_INDEX = pd.RangeIndex(1, MINUTES + 1, name="minute")


class Forecast:
    def __init__(
        self, snapshot: Snapshot, at_us: int, model: str, by: str, privacy: Privacy
    ) -> None:
        if model not in MODELS:
            raise UrmoveError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
        self.at, self.model = local_time(at_us, snapshot.zone), model
        self.is_replay = model in REPLAYS  # it used what happened after `at`
        level = snapshot.level(by)
        self._folder, self._places, self._privacy = snapshot.folder, level.places, privacy
        self._states = self._places.labels.append(pd.Index([OFFLINE]))
        self._connected = level.visits(at_us, at_us + 1)
        self._chain = Chain(len(self._states), MODELS[model](level, at_us, snapshot.zone))

    def from_ap(self, ap: str) -> pd.DataFrame:
        """The chance of each state for someone who has just connected there.

        States that rest on too few people are pooled as `(elsewhere)`, and lose their column.
        """
        origin = self._places.code(ap)
        chances = self._from(origin)
        shown = self._chain.rests_on_enough(origin, self._privacy)
        pooled = np.where(shown, 0, chances)
        if not pooled.any():
            return self._table(chances, self._states, withheld=0)
        # Impossible states go too, or the columns left would point to the pooled ones.
        kept = shown.sum(axis=0) > 0
        kept[[origin, -1]] = True
        return self._table(
            np.column_stack([(chances - pooled)[:, kept], pooled.sum(axis=1)]),
            self._states[kept].append(pd.Index([ELSEWHERE])),
            withheld=int(pooled.any(axis=0).sum()),
        )

    def for_user(self, user: str) -> pd.DataFrame:
        """The same for one connected user, by their id in the log. Nothing is pooled."""
        pseudonym = pseudonyms(pa.array([str(user)]), read_key(self._folder))
        place = self._connected.place[self._connected.user == pseudonym]
        if not len(place):
            raise UrmoveError(f"That user is not connected at {self.at:%Y-%m-%d %H:%M:%S}.")
        return self._table(self._from(place[0]), self._states, withheld=0)

    def crowd(self) -> pd.DataFrame:
        """How many of those connected now to expect at each place; NaN where too few."""
        now = np.bincount(self._connected.place, minlength=len(self._states))
        expected = self._chain.spread(now.astype(float))[:, :-1].round(9)
        shown = self._privacy.figures(expected, expected)
        withheld = int(np.isnan(shown).any(axis=0).sum())
        return self._table(shown, self._places.labels, withheld=withheld)

    def _from(self, place: int) -> Floats:
        return self._chain.spread((np.arange(len(self._states)) == place).astype(float))

    @staticmethod
    def _table(values: Floats, columns: pd.Index, *, withheld: int) -> pd.DataFrame:
        table = pd.DataFrame(values, _INDEX, columns, copy=False)
        table.attrs[WITHHELD] = withheld
        return table
