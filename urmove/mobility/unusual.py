"""The places and hours that differ most from the usual. See docs/definitions.md."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints, known_median
from urmove.common.clock import Spans, hour_edges_us, local_days, local_index, weekday_of
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.mobility.extent import extent_us
from urmove.mobility.filters import Filter
from urmove.mobility.outages import find_outages
from urmove.mobility.steps import people_in_spans
from urmove.privacy import WITHHELD, Privacy
from urmove.store.snapshot import Snapshot

NOTABLE_SCORE = 4  # chance alone gives a few scores of 3 in every thousand hours
_ENOUGH_DAYS = 3
_MOST_DAYS = 4
_SATURDAY = 5


def find_unusual(
    snapshot: Snapshot, by: str, from_us: int, to_us: int, where: Filter, privacy: Privacy
) -> pd.DataFrame:
    level = snapshot.level(by)
    zone = snapshot.zone
    first_us, last_us = extent_us(snapshot, privacy)
    logged = local_days(first_us, last_us, zone)
    if len(logged) < 2:
        raise UrmoveError("To know what is usual, the log needs at least two days.")
    asked = where.spans(from_us, to_us, zone)
    edges_us = hour_edges_us(logged, zone)
    is_asked = asked.overlaps(edges_us[:, :-1], edges_us[:, 1:])
    # An hour that the log covers only in part would pass for a quiet one.
    is_whole = (edges_us[:, :-1] >= first_us) & (edges_us[:, 1:] <= last_us)
    baselines = {day: _baselines(logged, int(day)) for day in np.flatnonzero(is_asked.any(axis=1))}
    used = np.unique(np.concatenate([[*baselines], *(b for bs in baselines.values() for b in bs)]))
    hours = np.flatnonzero(is_asked.any(axis=0))
    hours = np.arange(hours[0], hours[-1] + 1) if len(hours) else np.arange(1)
    used = used.astype(int) if len(used) else np.arange(1)
    edges_us = edges_us[:, hours[0] : hours[-1] + 2]

    of_hours = privacy.about(level.places.noun, where.who, "hours")

    def count(edges: Ints) -> Floats | Ints:
        visits = where.people(level.visits(edges[0], edges[-1]))
        return people_in_spans(visits, Spans(edges[:-1], edges[1:]), level.places.keys, of_hours)

    people = np.stack(in_parallel(count, edges_us[used]), axis=1).astype(float)
    people[:, ~is_whole[used][:, hours]] = np.nan
    is_weekend = weekday_of(logged[used]) >= _SATURDAY
    # Weekdays and weekends are judged apart: an office is always silent on Sunday.
    for kind in filter(np.any, (is_weekend, ~is_weekend)):
        out = find_outages(snapshot, by, edges_us[used[kind]]).hours()
        people[:, kind] = np.where(out, np.nan, people[:, kind])
    parts = [np.zeros((5, 0))]
    for day, choices in baselines.items():
        now = people[:, np.searchsorted(used, day)]
        usual, score = _least_unusual(
            [_score(now, people[:, np.searchsorted(used, days)], privacy) for days in choices]
        )
        place, hour = np.nonzero(
            ((now > 0) | privacy.too_few(now)) & np.isfinite(usual) & is_asked[day, hours]
        )
        figures = (values[place, hour] for values in (now, usual, score))
        parts.append(np.array([place, edges_us[day, hour], *figures]))
    place, hour_us, now, usual, score = np.hstack(parts)
    shown = np.flatnonzero(np.maximum(now, usual) >= privacy.min_people)
    shown = shown[np.lexsort([place[shown], hour_us[shown], -np.abs(score[shown])])]
    table = level.places.frame.iloc[place[shown].astype(int)].reset_index(drop=True)
    table = table.assign(
        hour=local_index(hour_us[shown].astype(np.int64), zone),
        people=pd.array(privacy.figures(now, now)[shown], "Int64"),
        usual=privacy.figures(usual, usual)[shown],
        score=score[shown].round(2),
    )
    table.attrs[WITHHELD] = privacy.admitted(len(place) - len(shown))
    return table


def _baselines(logged: Ints, day: int) -> list[Ints]:
    """Choose the days to compare a day with: the nearest ones of its kind.

    If there are too few of those, the nearest days of any kind are a second choice.
    """
    others = np.argsort(np.abs(logged - logged[day]), kind="stable")[1:]
    weekday = weekday_of(logged[others])
    own = weekday_of(logged[day : day + 1])
    for alike in (others[weekday == own], others[(weekday >= _SATURDAY) == (own >= _SATURDAY)]):
        if len(alike) >= _ENOUGH_DAYS:
            return [alike[:_MOST_DAYS]]
    return [days[:_MOST_DAYS] for days in (alike, others) if len(days)]


def _score(now: Floats, others: Floats, privacy: Privacy) -> Floats:
    """Give the usual count, and how many standard deviations `now` lies from it.

    The score compares 2·√count, which has a standard deviation of about 1 under Poisson noise.
    """
    is_withheld = privacy.too_few(known_median(others))
    # A withheld count is replaced by `min_people`, or the usual and the score would reveal it.
    now, others = (np.where(privacy.too_few(c), privacy.min_people, c) for c in (now, others))
    usual = np.where(is_withheld, privacy.min_people, known_median(others))
    deviation = known_median(np.abs(2 * np.sqrt(others) - 2 * np.sqrt(usual)[:, np.newaxis]))
    score = 2 * (np.sqrt(now) - np.sqrt(usual)) / (1.4826 * deviation).clip(1)
    # A withheld usual is given as 1, which the caller's privacy rule then hides.
    return np.array([np.where(is_withheld, 1, usual), score])


def _least_unusual(scored: list[Floats]) -> Floats:
    """Take whichever baseline gives the smaller score.

    If there is only one similar day, an event on it would make every ordinary day look unusual.
    """
    first, last = scored[0], scored[-1]
    return np.where(np.isnan(first[1]) | (np.abs(last[1]) < np.abs(first[1])), last, first)
