"""Run the demo city, and write down its Wi-Fi log."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import expand
from urmove.demo.counters import simulate_counts
from urmove.demo.kinds import KINDS
from urmove.demo.outings import play_outings
from urmove.demo.people import People, as_stated, draw_people
from urmove.demo.radio import observe
from urmove.demo.travel import City
from urmove.demo.visits import DAY_S, Visits, join
from urmove.streets import Streets

SEED = 2017
FIRST_MONDAY = np.datetime64("2026-05-11T00:00:00")
DAYS = 9  # two weekdays can be compared with the same days a week before


class Simulated(NamedTuple):
    log: pd.DataFrame
    access_points: pd.DataFrame
    counts: pd.DataFrame


def simulate(streets: Streets) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The log, in Helsinki wall-clock time, and the access point table. The same on every run."""
    return simulate_with_counts(streets)[:2]


def simulate_with_counts(streets: Streets) -> Simulated:
    rng = np.random.default_rng(SEED)
    city = City(streets, rng)
    visits: list[Visits] = []
    profiles: list[pd.DataFrame] = []
    for kind in KINDS:
        people = draw_people(kind, rng)
        by_party = play_outings(kind, people, city, DAYS, rng)
        visits.append(_by_person(by_party, people, first_user=sum(map(len, profiles))))
        profiles.append(people.profiles)

    everyone, table = join(visits), city.places.table
    seen = observe(everyone, city.places, rng)
    stated = as_stated(pd.concat(profiles, ignore_index=True), rng)
    counts = simulate_counts(everyone, table["ap"], FIRST_MONDAY)
    return Simulated(_log(seen, stated, table["ap"]), table, counts)


def _by_person(by_party: Visits, people: People, *, first_user: int) -> Visits:
    row, member = expand(people.first_member[by_party.who], people.party_size[by_party.who])
    return by_party.take(row)._replace(who=first_user + member)


def _log(visits: Visits, profiles: pd.DataFrame, ap_ids: pd.Series) -> pd.DataFrame:
    # The period is cut cleanly at both ends, so that no stub of a day appears beside it.
    start_s = visits.start_s.clip(0, DAYS * DAY_S).astype(np.int64)
    end_s = visits.end_s.clip(0, DAYS * DAY_S).astype(np.int64)
    kept = start_s < end_s
    who = visits.who[kept]
    connections = {
        "user": pd.Categorical.from_codes(who, [f"u{user:05}" for user in range(len(profiles))]),
        "ap": pd.Categorical.from_codes(visits.ap[kept], ap_ids),
        "start": FIRST_MONDAY + start_s[kept].astype("timedelta64[s]"),
        "end": FIRST_MONDAY + end_s[kept].astype("timedelta64[s]"),
    }
    return pd.DataFrame(connections | {name: profiles[name].array.take(who) for name in profiles})
