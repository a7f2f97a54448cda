"""How long visits last: the preliminary study of Gutowski et al. (2017), figures 5 to 7."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.clock import (
    DAY_US,
    HOUR_US,
    SECOND_US,
    local_index,
    utc_to_wall_us,
    wall_to_utc_us,
)
from urmove.mobility.stats import ranked_lengths_s
from urmove.privacy import EVERYWHERE, WITHHELD, Privacy, Users, joint_key
from urmove.store.visits import Visits

_LIMITS_S = np.append([0, 15, 30], 60 * np.array([1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 1440]))
STAY_MEAN_MINUTES = 10
PASS_MEDIAN_MINUTES = 3
_MOST_HOURS = 24 * 31  # beyond that, the course over time goes by day


@dataclass(frozen=True)
class Durations:
    """Lengths are capped at 24 h, and times are those at which visits start. NaN is withheld."""

    summary: pd.Series  # visits, mean_s, median_s, deviation_s, pearson, spearman
    distribution: pd.DataFrame  # from_s, to_s, visits
    over_time: pd.DataFrame  # time, visits, mean_s, p10_s, median_s, p90_s
    by_hour: pd.DataFrame  # hour, and the same columns
    places: pd.DataFrame  # as `place_kinds` gives


def study_durations(
    visits: Visits, stats: pd.DataFrame, zone: ZoneInfo, privacy: Privacy
) -> Durations:
    length_us = (visits.end_us - visits.start_us).clip(max=DAY_US)
    length_s = length_us / SECOND_US
    users = Users.of(visits.user)
    privacy = privacy.about("begun")
    wall_us = utc_to_wall_us(visits.start_us, zone)
    of_day_us = wall_us % DAY_US

    kind = np.searchsorted(_LIMITS_S[1:-1], length_s, side="right")
    shown = privacy.breakdown(kind, users, (EVERYWHERE, joint_key(_LIMITS_S[1:]))).counts[0]
    distribution = pd.DataFrame({"from_s": _LIMITS_S[:-1], "to_s": _LIMITS_S[1:], "visits": shown})
    distribution.attrs[WITHHELD] = privacy.admitted(int(np.isnan(shown).sum()))

    is_long = len(visits) and np.ptp(visits.start_us) > _MOST_HOURS * HOUR_US
    if is_long:  # by the wall clock, or a day on which it changes would be cut in two
        period_us = wall_to_utc_us(wall_us - of_day_us, zone)
    else:
        period_us = visits.start_us - of_day_us % HOUR_US
    over_time = _by_group("time", period_us, length_us, users, privacy)
    over_time["time"] = local_index(over_time["time"].to_numpy(), zone)

    summary = _summary(length_s, of_day_us, users, privacy)
    by_hour = _by_group("hour", of_day_us // HOUR_US, length_us, users, privacy)
    return Durations(summary, distribution, over_time, by_hour, place_kinds(stats))


def place_kinds(stats: pd.DataFrame) -> pd.DataFrame:
    """Where people `stay` and where they `pass` through; `mixed` where neither is clear."""
    shown = stats[~stats["suppressed"]].reset_index(drop=True)
    stay = shown["mean_duration_s"] >= STAY_MEAN_MINUTES * 60
    passing = shown["median_duration_s"] < PASS_MEDIAN_MINUTES * 60
    columns = ["ap", "name", "people", "mean_duration_s", "median_duration_s"]
    kind = np.select([stay, passing], ["stay", "pass"], "mixed")
    return shown[columns].assign(kind=kind, timeout_share=shown["timeout_share"])


def _summary(length_s: Floats, of_day_us: Ints, users: Users, privacy: Privacy) -> pd.Series:
    everyone = privacy.everyone(users)
    lengths, times = pd.Series(length_s), pd.Series(of_day_us)
    varies = lengths.nunique() > 1 and times.nunique() > 1
    correlations = {
        "pearson": lengths.corr(times) if varies else np.nan,
        "spearman": lengths.rank().corr(times.rank()) if varies else np.nan,
    }
    deviation_s = np.array([lengths.std()])
    figures = {
        "visits": everyone.rows(),
        "mean_s": everyone.mean(length_s),
        "median_s": everyone.quantile(np.sort(length_s), 0.5),
        "deviation_s": everyone.figure(deviation_s, effect=deviation_s, step=10),
        **{
            name: everyone.figure(np.array([value]), effect=1, step=0.01).clip(-1, 1)
            for name, value in correlations.items()
        },
    }
    return pd.Series({name: value[0] for name, value in figures.items()})


def _by_group(
    name: str, key: Ints, length_us: Ints, users: Users, privacy: Privacy
) -> pd.DataFrame:
    keys, group = np.unique(key, return_inverse=True)
    privacy = privacy.about(name)
    groups = privacy.groups(group, users, joint_key(EVERYWHERE, keys))
    ranked_s = ranked_lengths_s(group, length_us)
    # Noise must not put the quantiles out of order.
    quantiles = np.sort([groups.quantile(ranked_s, share) for share in (0.1, 0.5, 0.9)], axis=0)
    # The counts add up to the summary's total, so one that is withheld alone could be worked out.
    # `breakdown` prevents that.
    visits = privacy.breakdown(group, users, (EVERYWHERE, keys)).counts[0] if len(keys) else keys
    figures = np.where(
        np.isnan(visits), np.nan, [visits, groups.mean(length_us / SECOND_US), *quantiles]
    )
    table = pd.DataFrame(figures.T, columns=["visits", "mean_s", "p10_s", "median_s", "p90_s"])
    table.insert(0, name, keys)
    table = table[groups.has_row].reset_index(drop=True)
    table.attrs[WITHHELD] = int(table["visits"].isna().sum())
    return table
