"""Simulated counters at a few access points, which also count those with no connected device."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints, expand
from urmove.demo.visits import HOUR_S, Visits

SEED = 2026  # They have their own, so that the Wi-Fi log is the same with them and without.
_COUNTED_HOURS = range(3 * 24, 6 * 24)  # These run from the first Thursday to Saturday.
# The invented share of the people at each place who carry a connected device.
_CONNECTED_SHARES = {"a003": 0.42, "a009": 0.36, "a013": 0.31, "a027": 0.34, "a044": 0.52}
_HOURLY_SPREAD_LOG = 0.1
_MISCOUNT_SPREAD_LOG = 0.05


def simulate_counts(
    visits: Visits, ap_ids: pd.Series, first_midnight: np.datetime64
) -> pd.DataFrame:
    """Give each counter's hours. `visits` are where the people with a device really were."""
    rng = np.random.default_rng(SEED)
    starts = first_midnight + np.array(_COUNTED_HOURS).astype("timedelta64[h]")
    tables = []
    for ap, usual_share in _CONNECTED_SHARES.items():
        connected = _people_by_hour(visits.take(visits.ap == pd.Index(ap_ids).get_loc(ap)))
        share = usual_share * rng.lognormal(0, _HOURLY_SPREAD_LOG, len(starts))
        people = connected + rng.poisson(connected * (1 / share - 1))
        count = np.rint(people * rng.lognormal(0, _MISCOUNT_SPREAD_LOG, len(starts)))
        tables.append(pd.DataFrame({"ap": ap, "start": starts, "count": count.astype(int)}))
    return pd.concat(tables, ignore_index=True)


def _people_by_hour(visits: Visits) -> Ints:
    first, last = ((time_s // HOUR_S).astype(np.int64) for time_s in (visits.start_s, visits.end_s))
    row, hour = expand(first, last - first + 1)
    people = pd.Series(visits.who[row]).groupby(hour).nunique()
    return np.asarray(people.reindex(_COUNTED_HOURS, fill_value=0))
