"""The default model gives proper chances on any log, and learns what a log plainly shows."""

import gc
import weakref
from random import Random

import numpy as np
import pandas as pd
import pytest
from brute_force import DAY, OFFLINE
from habit_logs import HOUR, MONDAY, connected, moment, stops, wanderers

import urmove
from urmove.forecast.habits.occupancy import Occupancy

TEN = MONDAY + 10 * HOUR


def check_proper(city, rows, at, by="ap"):
    forecast = city.forecast(moment(at), by=by)
    crowd, (low, high) = forecast.crowd(), forecast.crowd_interval()
    assert ((low >= 0) & (low <= crowd) & (crowd <= high) & np.isfinite(high)).all(axis=None)
    for table in [*map(forecast.from_ap, crowd), *map(forecast.for_user, connected(rows, at))]:
        assert (table >= 0).all(axis=None)
        np.testing.assert_allclose(table.to_numpy().sum(axis=1), np.ones(15), atol=1e-9)


@pytest.mark.parametrize(
    ("by", "options"), [("ap", {}), ("zone", {}), ("ap", {"access_points": None})]
)
def test_chances_are_proper_at_any_moment(city_of, by, options):
    rows = wanderers(15)
    city, first, last = city_of(rows, **options), rows[0].start, max(row.end for row in rows)
    night = MONDAY + DAY
    for at in [first - 20 * DAY, first - 1, first, TEN, TEN + 31, night, last, last + 60 * DAY]:
        check_proper(city, rows, at, by)


def test_one_row(city_of):
    rows = stops("ann", TEN + 5, ("a", 30))
    city = city_of(rows, access_points=None)
    for at in (TEN, TEN + 5, TEN + 1500, TEN + DAY):
        check_proper(city, rows, at)


@pytest.mark.parametrize("change", ["2015-10-25 01:00Z", "2016-03-27 01:00Z"])
def test_when_the_clocks_change(city_of, change):
    at = int(pd.Timestamp(change).timestamp())
    shift = at - (TEN + DAY)
    rows = [r._replace(start=r.start + shift, end=r.end + shift) for r in wanderers(15, days=3)]
    city = city_of(rows, timezone="Europe/Paris")
    for later in (-60, 0, 1800, DAY):
        check_proper(city, rows, at + later)


def test_a_known_chain_is_recovered(city_of):
    states, random, rows = ["B", "a", "c", OFFLINE], Random(3), []
    matrix = np.array(
        [[0.6, 0.3, 0.05, 0.05], [0.1, 0.7, 0.15, 0.05], [0.2, 0, 0.7, 0.1], [0, 0, 0, 1]]
    )
    for user in range(1500):
        walk = [random.randrange(3)]
        while walk[-1] != 3:
            walk += random.choices(range(4), matrix[walk[-1]])
        steps = [(states[state], 1) for state in walk[:-1]]
        rows += stops(f"u{user}", TEN + 60 * random.randrange(300), *steps)
    at = TEN + 300 * 60
    forecast = city_of(rows).forecast(moment(at))
    truth = np.array([np.linalg.matrix_power(matrix, minute) for minute in range(1, 16)])

    def error(table, ap):
        return np.abs(table[states].to_numpy() - truth[:, states.index(ap)]).mean()

    assert max(error(forecast.from_ap(ap), ap) for ap in states[:3]) < 0.03
    here = [row for row in rows if row.start <= at < row.end]
    assert np.mean([error(forecast.for_user(row.user), row.ap) for row in here]) < 0.06


def test_a_personal_habit_beats_the_populations(city_of):
    rows = [
        row
        for day in range(8)
        for user in range(30)
        for row in stops(
            f"u{user}", TEN + day * DAY + 60 * user, ("a", 3), ("c" if user % 5 else "B", 30)
        )
    ]
    forecast = city_of(rows).forecast(moment(TEN + 7 * DAY + 60 * 20))
    assert forecast.from_ap("a").loc[10, "c"] > 0.6
    assert forecast.for_user("u20").loc[10, "B"] > 0.8
    assert forecast.for_user("u19").loc[10, "c"] > 0.8


def test_people_in_transit_reconnect(city_of):
    ride = ("a", 2), (None, 6), ("c", 20)
    rows = [row for user in range(120) for row in stops(f"u{user}", TEN + 60 * user, *ride)]
    forecast = city_of(rows).forecast(moment(TEN + 60 * 119))
    for table in (forecast.from_ap("a"), forecast.for_user("u119")):
        assert table.loc[5, OFFLINE] > 0.9
        assert table.loc[10, "c"] > 0.9


def test_the_crowd_includes_newcomers_who_come_every_day(city_of):
    rows = [
        row
        for day in range(5)
        for hour in range(0, 24, 2)
        for user in range(20)
        for row in stops(f"u{day}x{hour}x{user}", MONDAY + day * DAY + hour * HOUR, ("a", 40))
    ]
    crowd = city_of(rows).forecast(moment(TEN + 4 * DAY - 8 * 60)).crowd()
    assert crowd.loc[3, "a"] <= 2
    assert crowd.loc[15, "a"] == pytest.approx(20, abs=4)
    assert not crowd["c"].any()


@pytest.mark.parametrize("into_slot", [0, 2, 4])
def test_nobody_moves_inside_a_slot(city_of, into_slot):
    rows, at = wanderers(slot=300), TEN + DAY + 60 * into_slot
    forecast = city_of(rows).forecast(moment(at))
    here = [row for row in rows if row.start <= at < row.end]
    stays = pd.concat([forecast.for_user(row.user)[row.ap] for row in here], axis=1).mean(axis=1)
    assert (stays.loc[: 4 - into_slot] > 0.97).all()
    assert stays[5 - into_slot] < 0.85


def test_the_counts_kept_as_changes_are_those_of_a_plain_count(city_of):
    rows = wanderers(15)
    history = city_of(rows).forecast(moment(TEN + DAY))._model._history
    random, offsets = np.random.default_rng(0), np.array([-60, -7, -1, 0, 15])
    place = random.integers(history.offline, size=200)
    minute = history.minute_of((TEN + DAY) * 10**6) - random.integers(1500, size=200)
    at = (minute[:, None] + offsets)[..., None]
    there = (history.place == place[:, None, None]) & (history.first <= history.last)
    present = (there & (history.first <= at) & (at <= history.last)).sum(axis=2)
    arrived = (there & (history.first <= at)).sum(axis=2)
    occupancy = Occupancy(history)
    assert present.any()
    np.testing.assert_equal(occupancy.present(place, minute, offsets), present)
    since = arrived[:, 1:] - arrived[:, :1]
    np.testing.assert_equal(occupancy.arrived(place, minute, offsets), since)


def test_a_fit_is_freed_at_once_when_the_workspace_changes(city_of):
    city = city_of(wanderers(15))
    gc.disable()  # on a large heap it may not come for minutes, and live rows refit each minute
    try:
        forecast = city.forecast(moment(TEN + DAY))
        forecast.from_ap(forecast.crowd().columns[0])
        history = weakref.ref(forecast._model._history)
        del forecast
        assert history() is not None
        urmove.import_logs(city.path, timeout="20m", quiet=True)
        city.info()
        assert history() is None
    finally:
        gc.enable()
