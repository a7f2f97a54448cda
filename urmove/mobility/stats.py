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
    count_people,
    factorize,
    group_order,
    pair_key,
    run_ends,
    run_starts,
    split_pair_key,
)
from urmove.common.clock import DAY_US, MINUTE_US, SECOND_US, Spans
from urmove.privacy import WITHHELD, Privacy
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


class Census:
    """The figures of each place that has a visit, with the privacy rule applied.

    Takes visits with users numbered from 0. Rows follow `place`; NaN stands for a figure withheld.
    """

    def __init__(self, visits: Visits, privacy: Privacy) -> None:
        self._privacy = privacy
        self._visits = visits
        per_place = np.bincount(visits.place)
        self.place = np.flatnonzero(per_place)
        self._row = (np.cumsum(per_place > 0) - 1)[visits.place]
        self._visit_count = per_place[self.place]
        # One entry for each person at each place, with their greatest age: it rises at New Year.
        packed = (pair_key(self._row, visits.user) << 8) | (visits.age + 1)
        packed.sort()
        packed = packed[run_ends(run_starts(packed >> 8))]
        self._person_row, user = split_pair_key(packed >> 8)
        self._age = (packed & 0xFF) - 1
        self._people = np.bincount(self._person_row, minlength=len(self.place))
        some_visit = np.zeros(visits.user.max(initial=-1) + 1, np.int64)
        some_visit[visits.user] = np.arange(len(visits))
        self._gender, self._language = (
            of[some_visit][user] for of in (visits.gender, visits.language)
        )

    def table(self) -> dict[str, object]:
        genders = self._count(self._gender, 3)
        languages = self._language_counts[1]
        mean_duration_s, median_duration_s = self._durations_s()
        shown_genders = self._shown(self._privacy.breakdown(genders).T)
        women, men = genders[:, 0], genders[:, 1]
        # Say "even" only if both counts are shown, or it would reveal the withheld one.
        even = (women > 0) & (shown_genders[0] == shown_genders[1])
        main_gender = np.select([women > men, men > women, even], ["women", "men", "even"], "")
        spoken = np.array([*self._language_counts[0], ""])
        main_language = np.where(
            languages[:, :-1].any(axis=1), spoken[languages[:, :-1].argmax(axis=1)], ""
        )
        return {
            "suppressed": self._privacy.too_few(self._people),
            "people": _whole(self._shown(self._people)),
            "visits": _whole(self._shown(self._visit_count)),
            "mean_duration_s": self._shown(mean_duration_s),
            "median_duration_s": self._shown(median_duration_s),
            "mean_age": self._mean_age(),
            **dict(zip(GENDER_LABELS, map(_whole, shown_genders), strict=True)),
            "main_gender": self._majority(main_gender, genders),
            "main_language": self._majority(main_language, languages),
            "timeout_share": self._shown(self._timeout_share(mean_duration_s)),
        }

    def decades(self) -> pd.DataFrame:
        decade = np.minimum(self._age // 10, len(DECADES) - 1)
        return self._breakdown(self._count(decade, len(DECADES)), DECADES)

    def languages(self) -> pd.DataFrame:
        names, counts = self._language_counts
        return self._breakdown(counts, names)

    def durations(self) -> pd.DataFrame:
        """Visits in each class of length, in minutes."""
        shape = len(self.place), len(DURATION_CLASSES)
        cell = self._row * shape[1] + np.searchsorted(_CLASS_LIMITS_US, self._length_us, "right")
        visits = np.bincount(cell, minlength=np.prod(shape)).reshape(shape)
        people = count_people(cell, self._visits.user, visits.size).reshape(shape)
        return pd.DataFrame(self._privacy.breakdown(visits, people), columns=DURATION_CLASSES)

    @cached_property
    def _length_us(self) -> Ints:
        return (self._visits.end_us - self._visits.start_us).clip(max=DAY_US)

    @cached_property
    def _language_counts(self) -> tuple[list[str], Ints]:
        language = self._language
        is_spoken = np.bincount(language[language != UNKNOWN], minlength=1) > 0
        is_spoken[0] |= not is_spoken.any()  # argmax needs a column, even an empty one
        group = np.append(np.cumsum(is_spoken) - 1, UNKNOWN)[language]
        names = LANGUAGES.take(np.flatnonzero(is_spoken)).to_pylist()
        return names, self._count(group, len(names))

    def _count(self, group: Ints, groups: int) -> Ints:
        """People at each place in each group, and in a last column those whose group is unknown."""
        cell = self._person_row * (groups + 1) + np.arange(groups + 1)[group]
        return np.bincount(cell, minlength=len(self.place) * (groups + 1)).reshape(-1, groups + 1)

    def _durations_s(self) -> tuple[Floats, Floats]:
        count = self._visit_count
        ranked = (self._row << _DURATION_BITS) | self._length_us
        ranked.sort()
        ranked &= (1 << _DURATION_BITS) - 1
        first = np.cumsum(count) - count
        median_us = (ranked[first + (count - 1) // 2] + ranked[first + count // 2]) / 2
        mean_us = np.bincount(self._row, self._length_us) / count
        return mean_us / SECOND_US, median_us / SECOND_US

    def _timeout_share(self, mean_duration_s: Floats) -> Floats:
        """How much of the visits' time is only the timeout running out."""
        assumed_s = np.bincount(self._row, self._visits.assumed_s, len(self.place))
        return np.asarray(assumed_s / self._visit_count / mean_duration_s)

    def _mean_age(self) -> Floats:
        people = np.bincount(self._person_row, self._age != UNKNOWN, len(self.place))
        years = np.bincount(self._person_row, self._age.clip(0), len(self.place))
        return self._privacy.figures(years / np.where(people, people, np.nan), people)

    def _majority(self, names: np.ndarray, counts: Ints) -> pd.api.extensions.ExtensionArray:
        stated = counts[:, :-1]
        is_one_persons = self._privacy.withholds & (stated.max(axis=1) == 1)
        named = (names != "") & ~self._privacy.too_few(stated.sum(axis=1)) & ~is_one_persons
        return pd.array(pa.array(names, pa.large_string(), mask=~named), dtype="str")

    def _breakdown(self, counts: Ints, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame(self._privacy.breakdown(counts), columns=[*names, "unknown"])

    def _shown(self, values: Ints | Floats) -> Floats:
        return self._privacy.figures(values, self._people)


@dataclass(frozen=True)
class Portrait:
    """The people of some visits, taken together. NaN stands for a withheld figure."""

    stats: pd.Series | None  # as a row of the stats; None if nobody came
    decades: pd.Series  # people
    languages: pd.Series  # people, most first; withheld ones are not even named
    durations: pd.Series  # visits, by length in minutes

    @property
    def people(self) -> float:
        people = 0 if self.stats is None else self.stats["people"]
        return np.nan if pd.isna(people) else float(people)


def portrait(visits: Visits, privacy: Privacy) -> Portrait:
    census = Census(replace(visits, place=np.zeros_like(visits.place)).numbered(), privacy)
    stats = pd.DataFrame(census.table())
    has_figures = len(stats) and not stats["suppressed"].iloc[0]
    decades, languages, durations = (
        table.iloc[0] if has_figures else pd.Series(dtype=float)
        for table in (census.decades(), census.languages(), census.durations())
    )
    named = languages[languages > 0].sort_values(ascending=False, kind="stable")
    named.attrs[WITHHELD] = int(languages.isna().sum())
    return Portrait(stats.iloc[0] if len(stats) else None, decades, named, durations)


def people_in_spans(visits: Visits, spans: Spans, places: int) -> Ints:
    """Distinct users by place and span."""
    visit, span = spans.touched(visits.start_us, visits.end_us)
    cell = visits.place[visit].astype(np.int64) * len(spans) + span
    people = count_people(cell, factorize(visits.user)[0][visit], places * len(spans))
    return people.reshape(places, len(spans))


def people_by_step(visits: Visits, from_us: int, step_us: int, steps: int) -> Ints:
    """Distinct users connected at some point of each step."""
    user, _ = factorize(visits.user)
    order = group_order(user)
    first = ((visits.start_us - from_us) // step_us).clip(0)[order]
    after = ((visits.end_us - 1 - from_us) // step_us + 1).clip(max=steps)[order]
    # A user's visits never overlap, so only the step in which the last one ended can repeat.
    first = np.where(run_starts(user[order]), first, np.maximum(first, np.roll(after, 1)))
    return np.cumsum(
        np.bincount(first, minlength=steps + 1) - np.bincount(after, minlength=steps + 1)
    )[:-1]


def _whole(values: Floats) -> pd.arrays.IntegerArray:
    withheld = np.isnan(values)
    return pd.arrays.IntegerArray(np.where(withheld, 0, values).astype(np.int64), withheld)
