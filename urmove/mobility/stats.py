"""Who was at each place, and for how long."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import (
    UNKNOWN,
    Floats,
    Ints,
    pair_key,
    ratio,
    run_ends,
    run_starts,
    split_pair_key,
)
from urmove.common.clock import DAY_US, MINUTE_US, SECOND_US
from urmove.common.ids import label_keys
from urmove.privacy import ABOUT, WITHHELD, Breakdown, Privacy, Users
from urmove.store.visits import LANGUAGES, Visits

DECADES = [*(f"{age}–{age + 9}" for age in range(0, 90, 10)), "90–100"]
GENDER_LABELS = {
    "women": "Women",
    "men": "Men",
    "other_gender": "Other",
    "unknown_gender": "Not stated",
}
DURATION_CLASSES = ["<1", "1–3", "3–5", "5–15", "15–30", "30–60", "60+"]
_CLASS_LIMITS_US = np.array([1, 3, 5, 15, 30, 60]) * MINUTE_US
_DURATION_BITS = 37  # 24 h in microseconds fits
_TRIP_ENDS = ["departures", "arrivals"]
_OF_STAYS = ["mean_duration_s", "median_duration_s", "timeout_share"]
_AGE_EFFECT_YEARS = 15  # It is about the standard deviation of a crowd's ages.


class Census:
    """The figures of each place that has a visit, with the privacy rule applied.

    Rows follow `place`, and NaN stands for a figure withheld. `keys` are those of all places.
    """

    def __init__(
        self, visits: Visits, users: Users, keys: Ints, privacy: Privacy, is_of_trips: bool
    ) -> None:
        self._is_of_trips = is_of_trips
        self._privacy = privacy
        self._visits = visits
        self._users = users
        per_place = np.bincount(visits.place)
        self.place = np.flatnonzero(per_place)
        self._keys = keys[self.place]
        self._row = (np.cumsum(per_place > 0) - 1)[visits.place]
        # One entry for each person at each place, with their greatest age: it rises at New Year.
        packed = (pair_key(self._row, users.code) << 8) | (visits.age + 1)
        packed.sort()
        packed = packed[run_ends(run_starts(packed >> 8))]
        self._person_row, user = split_pair_key(packed >> 8)
        self._persons = replace(users, code=user)
        self._age = (packed & 0xFF) - 1
        people = np.bincount(self._person_row, minlength=len(self.place))
        self.groups = privacy.groups(self._row, users, self._keys, people)
        some_visit = np.zeros(len(users.pseudonym_of_code), np.int64)
        some_visit[users.code] = np.arange(len(visits))
        self._gender, self._language = (
            of[some_visit][user] for of in (visits.gender, visits.language)
        )

    def table(self) -> dict[str, object]:
        groups = self.groups
        people = groups.people()
        length_s = self._length_us / SECOND_US
        genders = self.genders()
        shown_genders = self._within_people(genders.counts).T
        women, men = genders.usable[:, 0], genders.usable[:, 1]
        # Say "even" only if both counts are shown, or it would reveal the withheld one.
        even = (women > 0) & (shown_genders[0] == shown_genders[1])
        main_gender = np.select([even, women > men, men > women], ["even", "women", "men"], "")
        names, languages = self.languages
        stated = languages.usable[:, :-1]
        main_language = np.where(stated.any(axis=1), np.array(names)[stated.argmax(axis=1)], "")
        table = {
            "suppressed": ~groups.is_shown,
            "people": _whole(people),
            "visits": _whole(np.maximum(groups.rows(), people)),
            "mean_duration_s": groups.mean(length_s),
            "median_duration_s": groups.quantile(ranked_lengths_s(self._row, self._length_us), 0.5),
            "mean_age": self._mean_age(),
            **dict(zip(GENDER_LABELS, map(_whole, shown_genders), strict=True)),
            "main_gender": self._majority(main_gender, genders.usable),
            "main_language": self._majority(main_language, languages.usable),
            "timeout_share": self._timeout_share(length_s),
        }
        if not self._is_of_trips:
            return table
        unknown = dict.fromkeys(_OF_STAYS, np.full(len(people), np.nan))
        return table | unknown | self._trip_ends()

    def _trip_ends(self) -> dict[str, object]:
        """A trip's arrival is the visit that has an origin."""
        cell = self._row * len(_TRIP_ENDS) + (self._visits.origin != UNKNOWN)
        keys = self._keys, label_keys(_TRIP_ENDS)
        counts = self._privacy.about("ends").breakdown(cell, self._users, keys).counts
        shown = np.where(self.groups.is_shown, counts.T, np.nan)
        return dict(zip(_TRIP_ENDS, map(_whole, shown), strict=True))

    def genders(self) -> Breakdown:
        return self._people_by("gender", self._gender, list(GENDER_LABELS)[:-1])

    def decades(self) -> Breakdown:
        return self._people_by("decade", np.minimum(self._age // 10, len(DECADES) - 1), DECADES)

    @cached_property
    def languages(self) -> tuple[list[str], Breakdown]:
        language = self._language
        is_spoken = np.bincount(language[language != UNKNOWN], minlength=1) > 0
        is_spoken[0] |= not is_spoken.any()  # argmax needs a column, even an empty one
        group = np.append(np.cumsum(is_spoken) - 1, UNKNOWN)[language]
        names = LANGUAGES.take(np.flatnonzero(is_spoken)).to_pylist()
        return names, self._people_by("language", group, names)

    def durations(self) -> Breakdown:
        """Visits in each class of length, in minutes."""
        length_class = np.searchsorted(_CLASS_LIMITS_US, self._length_us, "right")
        cell = self._row * len(DURATION_CLASSES) + length_class
        keys = self._keys, label_keys(DURATION_CLASSES)
        return self._privacy.about("length").breakdown(cell, self._users, keys)

    @cached_property
    def _length_us(self) -> Ints:
        return (self._visits.end_us - self._visits.start_us).clip(max=DAY_US)

    def _people_by(self, what: str, group: Ints, names: list[str]) -> Breakdown:
        """People at each place in each group, and in a last column those whose group is unknown."""
        cell = self._person_row * (len(names) + 1) + np.arange(len(names) + 1)[group]
        keys = self._keys, label_keys([*names, "unknown"])
        return self._privacy.about(what).breakdown(cell, self._persons, keys, is_of_people=True)

    def _within_people(self, counts: Floats) -> Floats:
        """Noise may make a part larger than its whole, and a place with no figures has no parts."""
        return np.minimum(counts, self.groups.people()[:, np.newaxis])

    def _timeout_share(self, length_s: Floats) -> Floats:
        """How much of the visits' time is only the timeout running out."""
        assumed_s, all_s = (
            np.bincount(self._row, of, len(self.place)) for of in (self._visits.assumed_s, length_s)
        )
        return self.groups.figure(ratio(assumed_s, all_s), effect=0.5, step=0.05).clip(0, 1)

    def _mean_age(self) -> Floats:
        stated = np.flatnonzero(self._age != UNKNOWN)
        row = self._person_row[stated]
        people = np.bincount(row, minlength=len(self.place))
        mean = ratio(np.bincount(row, self._age[stated], len(self.place)), people)
        groups = self._privacy.about("age").groups(row, self._persons[stated], self._keys, people)
        return groups.figure(mean, effect=_AGE_EFFECT_YEARS, step=1)

    def _majority(self, names: np.ndarray, counts: Ints) -> pd.api.extensions.ExtensionArray:
        stated = counts[:, :-1]
        is_one_persons = self._privacy.withholds & (stated.max(axis=1) == 1)
        named = (names != "") & ~self._privacy.too_few(stated.sum(axis=1)) & ~is_one_persons
        return pd.array(pa.array(names, pa.large_string(), mask=~named), dtype="str")


@dataclass(frozen=True)
class Portrait:
    """The people of some visits, taken together. NaN stands for a withheld figure."""

    stats: pd.Series | None  # as a row of the stats; None if it would have none
    genders: pd.Series  # people, named as in the stats
    decades: pd.Series  # people
    languages: pd.Series  # people, most first; withheld ones are not even named
    durations: pd.Series  # visits, by length in minutes
    people: float


def portrait(visits: Visits, key: Ints, privacy: Privacy, is_of_trips: bool) -> Portrait:
    """`key` holds the key of the place, or of the places that are taken as one."""
    together = replace(visits, place=np.zeros_like(visits.place))
    census = Census(together, Users.of(visits.user), key, privacy, is_of_trips)
    stats = pd.DataFrame(census.table())[census.groups.has_row]
    if not (len(stats) and census.groups.is_shown[0]):
        none = pd.Series(dtype=float)
        none.attrs[WITHHELD] = 0
        if len(stats):
            return Portrait(stats.iloc[0], none, none, none, none, np.nan)
        return Portrait(None, none, none, none, none, privacy.unlisted_count)
    people = float(stats["people"].iloc[0])
    names, spoken = census.languages
    languages = as_series(spoken, [*names, "unknown"], most=people)
    named = languages[languages > 0].sort_values(ascending=False, kind="stable")
    named.attrs[WITHHELD] = privacy.admitted(int(languages.isna().sum()))
    return Portrait(
        stats.iloc[0],
        as_series(census.genders(), list(GENDER_LABELS), most=people),
        as_series(census.decades(), [*DECADES, "unknown"], most=people),
        named,
        pd.Series(dtype=float) if is_of_trips else as_series(census.durations(), DURATION_CLASSES),
        people,
    )


def as_series(breakdown: Breakdown, labels: list[str], most: float = np.inf) -> pd.Series:
    """Give the groups of one total, with any round figures in `attrs`."""
    counts = pd.Series(np.minimum(breakdown.counts[0], most), labels)
    counts.attrs[ABOUT] = pd.Series(breakdown.about[0], labels).dropna().to_dict()
    return counts


def ranked_lengths_s(group: Ints, length_us: Ints) -> Floats:
    """Sort lengths of at most a day by group, and then by length."""
    ranked = (group.astype(np.int64) << _DURATION_BITS) | length_us
    ranked.sort()
    ranked &= (1 << _DURATION_BITS) - 1
    return np.asarray(ranked / SECOND_US)


def _whole(values: Floats) -> pd.arrays.IntegerArray:
    withheld = np.isnan(values)
    return pd.arrays.IntegerArray(np.where(withheld, 0, values).astype(np.int64), withheld)
