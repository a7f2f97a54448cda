"""Events, open rows and overheard sightings give the visits that the definitions give."""

import brute_force as brute
import pyarrow as pa
import random_kinds
from hypothesis import given, settings
from hypothesis import strategies as st
from random_logs import POSITIONS, frame, imported

from urmove.common.ids import pseudonyms
from urmove.store.manifest import read_key
from urmove.workspace import stored_state

randoms = st.randoms(use_true_random=True)


def assert_has_visits(city, expected):
    users = sorted({visit.user for visit in expected})
    user_of = dict(zip(pseudonyms(pa.array(users), read_key(city.path)), users, strict=True))
    level = stored_state(city).level("ap")
    stored = level.visits(0, 2**62)
    columns = stored.user, stored.place, stored.start_us // 10**6, stored.end_us // 10**6
    found = [
        brute.Visit(user_of[user], level.places.labels[place], start, end)
        for user, place, start, end in zip(*columns, strict=True)
    ]
    assert sorted(found) == sorted(expected)


@given(randoms, st.booleans())
def test_sightings_by_several_sensors(random, with_signals):
    rows = random_kinds.sightings(random)
    rows = rows if with_signals else [row._replace(signal=None) for row in rows]
    with imported(frame(rows).drop(columns="end"), timeout=900) as city:
        assert_has_visits(city, brute.visits(rows, 900, POSITIONS))


@given(randoms, st.booleans(), st.booleans())
def test_events_give_their_sessions(random, durations, ids):
    rows = random_kinds.sessions(random)
    with imported(random_kinds.events_of(rows, random, durations=durations, ids=ids)) as city:
        assert_has_visits(city, brute.visits(rows))


@settings(max_examples=20)
@given(randoms)
def test_a_final_end_replaces_every_open_one(random):
    rows = random_kinds.sessions(random)
    renewals = [
        row._replace(end=None, updated=random.choice([None, row.start + 30, row.end + 600]))
        for row in rows * 2
        if row.end and random.random() < 0.5
    ]
    with imported([*renewals, *rows], timeout=900) as city:
        assert_has_visits(city, brute.visits(rows))
