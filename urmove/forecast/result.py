"""A forecast made at one moment, as tables with a row for each minute ahead."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Floats
from urmove.common.clock import local_time
from urmove.common.ids import pseudonyms
from urmove.errors import UrmoveError
from urmove.forecast.actual import Actual
from urmove.forecast.model import MINUTES, Basis, Crowd, Model
from urmove.privacy import WITHHELD, Groups, Privacy, Users, checksums, joint_key
from urmove.store.manifest import read_key

OFFLINE = "(offline)"
ELSEWHERE = "(elsewhere)"
_INDEX = pd.RangeIndex(1, MINUTES + 1, name="minute")


class Forecast:
    """A forecast made at one moment, as tables with a row for each minute from 1 to 15.

    A state is a place or "(offline)". docs/forecasts.md describes the models.

    Attributes:
        at: When the forecast was made.
        model: The model's name.
        is_replay: Whether it used what happened after `at`.

    Example:
        >>> forecast = urmove.Workspace("angers").forecast("2015-10-03 16:00")
    """

    def __init__(self, model: Model, name: str, privacy: Privacy) -> None:
        self.at = local_time(model.at_us, model.snapshot.zone)
        self.model = name
        self.is_replay = model.is_replay
        self._model = model
        self._places = model.level.places
        self._rule = privacy
        self._privacy = privacy.about("forecast", model.level.places.noun, model.at_us)
        self._from_place: dict[int, pd.DataFrame] = {}
        self._states = self._places.labels.append(pd.Index([OFFLINE]))

    @cached_property
    def outcome(self) -> Forecast:
        """What then happened, as a `Forecast` with the same tables.

        Its `from_ap` follows those who connected there within 15 minutes, and is NaN if nobody did.
        Minutes past the end of the log are NaN too.
        """
        model = self._model
        return Forecast(Actual(model.snapshot, model.by, model.at_us), "actual", self._rule)

    def from_ap(self, ap: str) -> pd.DataFrame:
        """Forecast where someone unknown will be, if they have just connected at a place.

        Args:
            ap: The id of the access point or zone.

        Returns:
            Chances, with a row for each `minute` and a column for each state. A chance that rests
            on too few people is withheld: it is NaN, and is added to "(elsewhere)". That pool may
            hold the chance of staying. Other places with nothing to show have no column.

        Example:
            >>> forecast.from_ap("a406").loc[5].nlargest(3)
        """
        origin = self._places.code(ap)
        if origin not in self._from_place:
            table = self._work_out(origin)
            self._from_place[origin] = _up_to(table, self._model.minutes_known(origin))
        return self._from_place[origin].copy(deep=False)

    def _work_out(self, origin: int) -> pd.DataFrame:
        chances = self._model.from_place(origin)
        privacy = self._privacy.about(self._places.labels[origin], self.is_replay)
        is_shown = self._model.rests_on_enough(origin, privacy)
        withheld = int(((chances > 0) & ~is_shown).any(axis=0).sum())
        if not (withheld or privacy.blurs):
            return self._table(chances, self._states, withheld=0)
        _, basis = self._basis(origin)
        shown, pool = privacy.chances(chances, is_shown, basis, self._model.state_keys)
        # Impossible states go too, or the columns left would point to the pooled ones.
        kept = is_shown.any(axis=0) & basis.is_shown[0]
        kept[[origin, -1]] = True
        return self._table(
            np.column_stack([shown[:, kept], pool]),
            self._states[kept].append(pd.Index([ELSEWHERE])),
            withheld=privacy.admitted(withheld),
        )

    def _basis(self, origin: int) -> tuple[int, Groups]:
        observations, users = self._model.basis(origin)
        privacy = self._privacy.about(self._places.labels[origin], self.is_replay)
        return observations, privacy.everyone(Users.of(users))

    def for_user(self, user: str) -> pd.DataFrame:
        """Forecast where one connected user will be.

        Args:
            user: Their id, as in the log.

        Returns:
            Chances, with a row for each `minute` and a column for each state. Nothing is pooled.

        Example:
            >>> forecast.for_user("0a:1b:2c:3d:4e:5f")
        """
        if self._privacy.blurs:
            raise UrmoveError("A forecast for one user cannot be published.")
        pseudonym = pseudonyms(pa.array([str(user)]), self._key)
        rows = np.flatnonzero(self._model.connected.user == pseudonym)
        if not len(rows):
            raise UrmoveError(f"That user is not connected at {self.at:%Y-%m-%d %H:%M:%S}.")
        return self._table(self._model.for_people(rows)[0], self._states, withheld=0)

    def crowd(self) -> pd.DataFrame:
        """Forecast how many people will be at each place.

        "habits" gives the median, and counts newcomers. The other models follow only the people who
        are connected now.

        Returns:
            People, with a row for each `minute` and a column for each place. A figure is NaN if
            they are too few.

        Example:
            >>> forecast.crowd().loc[15]
        """
        return self._crowd_table(self._crowd.people, self._crowd.people)

    def crowd_interval(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the range that should hold the crowd 8 times in 10. Only "habits" has one.

        Returns:
            The low ends and the high ends, as two tables shaped like that of `crowd`.

        Example:
            >>> low, high = forecast.crowd_interval()
        """
        if self._crowd.interval is None:
            raise UrmoveError(f"The model {self.model} gives no interval. The default one does.")
        low, high = self._crowd.interval
        people = np.where(self._crowd.people > 0, self._crowd.people, high)
        return self._crowd_table(low, people), self._crowd_table(high, people)

    @property
    def has_interval(self) -> bool:
        """Whether this model gives a `crowd_interval`."""
        return self._crowd.interval is not None

    def basis(self, ap: str) -> Basis | None:
        """Say how much evidence `from_ap` rests on.

        Args:
            ap: The id of the access point or zone.

        Returns:
            The counts `observations` and `people`, or None if the people are too few.

        Example:
            >>> forecast.basis("a406")
        """
        observations, groups = self._basis(self._places.code(ap))
        if not groups.is_shown[0]:
            return None
        return Basis(int(groups.count(np.array([observations]))[0]), int(groups.people()[0]))

    def matrix(self, ap: str, minute: int = 1, size: int = 6) -> pd.DataFrame:
        """Give the transition matrix among a place and its likeliest next places.

        Args:
            ap: The id of the access point or zone.
            minute: How many minutes one transition spans, from 1 to 15.
            size: The most places to include, counting `ap`.

        Returns:
            Chances, with a row for each of those places. The columns are the same places,
            "(elsewhere)" and "(offline)", so each row sums to 1. "(elsewhere)" holds the other
            places, and those that rest on too few people, whose own cells are NaN.

        Example:
            >>> forecast.matrix("a406", minute=5)
        """
        if minute not in _INDEX:
            raise UrmoveError(f"A forecast covers minutes 1 to {MINUTES}, not {minute!r}.")
        ap = self._places.labels[self._places.code(ap)]
        onward = (
            self.from_ap(ap).drop(columns=[ap, OFFLINE, ELSEWHERE], errors="ignore").loc[minute]
        )
        around = [ap, *onward[onward > 0].nlargest(size - 1).index]
        rows = [self.from_ap(place).loc[minute] for place in around]
        # A place with no column has no chance, unless it may be in the pool.
        absent = [0 if row.get(ELSEWHERE, 0) == 0 else np.nan for row in rows]
        cells = [
            row.reindex([*around, OFFLINE], fill_value=value)
            for row, value in zip(rows, absent, strict=True)
        ]
        matrix = pd.DataFrame(cells, around)
        rest = (1 - matrix.sum(axis=1)).where([row.notna().any() for row in rows])
        matrix.insert(len(around), ELSEWHERE, rest.clip(0).round(12))
        return matrix

    @cached_property
    def _key(self) -> bytes:
        return read_key(self._model.snapshot.folder)

    @cached_property
    def _crowd(self) -> Crowd:
        return self._model.crowd()

    def _crowd_table(self, values: Floats, people: Floats) -> pd.DataFrame:
        connected, keys = self._model.connected, self._places.keys
        who = checksums(connected.place, Users.of(connected.user), len(keys))
        # A forecast's minutes share one draw of noise, or their mean would remove it. In a replay
        # they are separate counts, whose difference would otherwise show one person.
        if self.is_replay:
            keys = joint_key(keys, np.array(_INDEX)[:, np.newaxis])
        shown = self._privacy.counts(people, who, keys).beside_people(values)
        withheld = self._privacy.admitted(int(np.isnan(shown).any(axis=0).sum()))
        table = self._table(shown, self._places.labels, withheld=withheld)
        return _up_to(table, self._model.minutes_known())

    @staticmethod
    def _table(values: Floats, columns: pd.Index, *, withheld: int) -> pd.DataFrame:
        table = pd.DataFrame(values, _INDEX, columns, copy=False)
        table.attrs[WITHHELD] = withheld
        return table


def _up_to(table: pd.DataFrame, minute: int) -> pd.DataFrame:
    """Blank the rows after this minute."""
    if minute < MINUTES:
        table = table.copy()
        table.iloc[minute:] = np.nan
    return table
