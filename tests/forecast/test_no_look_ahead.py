"""The default model's arrays run past the moment of a forecast. Nothing may read them there."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from brute_force import DAY, Row
from habit_logs import HOUR, MONDAY, connected, known_at, moment, wanderers
from random_logs import TABLE, TIMEZONE, frame

from urmove.forecast.habits.checkpoints import epoch_at

BUSY = MONDAY + DAY + 10 * HOUR


def answers(city, rows, at, by="ap"):
    forecast = city.forecast(moment(at), by=by)
    low, high = forecast.crowd_interval()
    users = connected(rows, at)
    assert users
    tables = {"crowd": forecast.crowd(), "low": low, "high": high}
    tables |= {user: forecast.for_user(user) for user in users}
    return tables | {place: forecast.from_ap(place) for place in low}


def assert_same(later, then):
    """Places first seen later have columns too, which must be empty."""
    for name, table in then.items():
        table = table.reindex(columns=later[name].columns, fill_value=0)
        np.testing.assert_allclose(later[name], table, rtol=0, atol=1e-9, err_msg=name)


def check(city_of, rows, at, by="ap", city=None, **options):
    city = city or city_of(rows, **options)
    then = city_of(known_at(rows, at), **options)
    assert_same(answers(city, rows, at, by), answers(then, rows, at, by))
    # Or this would pass on the plain counts alone.
    fit = city.forecast(moment(at), by=by)._model._fit
    assert fit.people()._network and fit.crowds()._network


@pytest.mark.parametrize(("by", "seconds"), [("ap", 0), ("ap", 37), ("zone", 59)])
def test_later_rows_and_open_ends_change_nothing(city_of, by, seconds):
    check(city_of, wanderers(), BUSY + seconds, by)


@pytest.mark.parametrize("seconds", [-1, 0, 1, 60])
def test_around_a_checkpoint(city_of, seconds):
    rows = wanderers()
    city = city_of(rows)
    snapshot = city.forecast(moment(BUSY), "stay")._model.snapshot
    checkpoint = epoch_at(snapshot, BUSY * 10**6).fitted_us // 10**6
    assert checkpoint > MONDAY + DAY
    check(city_of, rows, checkpoint + seconds, city=city)


@pytest.mark.parametrize("slot", [1, 300])
def test_pseudonyms_never_choose_between_people_who_are_alike(city_of, slot):
    check(city_of, wanderers(7, copies=9, slot=slot), BUSY + 120)


@pytest.mark.parametrize("options", [{}, {"access_points": None}], ids=["mapped", "unmapped"])
def test_access_points_first_seen_later(city_of, options):
    new = [Row(f"new{ap}", ap, BUSY + 10, BUSY + 600) for ap in ("0", "Ba", "z")]
    check(city_of, wanderers() + new, BUSY + 5, **options)


def test_what_is_withheld_does_not_depend_on_later_rows(city_of):
    check(city_of, wanderers(), BUSY, min_people=5)


def test_the_order_of_asking_changes_nothing(city_of):
    rows, moments = wanderers(), [BUSY, BUSY + 70, BUSY + 1900]
    one, other = city_of(rows), city_of(rows)
    forwards = {at: answers(one, rows, at) for at in moments}
    for at in reversed(moments):
        assert_same(forwards[at], answers(other, rows[::-1], at))


@pytest.mark.parametrize("signal", [None, -60])
def test_later_sightings_do_not_change_which_sensor_had_a_device(load, signal):
    random = Random(3)
    rows = [
        Row(row.user, ap, row.start + late, signal=signal and signal + random.randrange(-9, 9))
        for row in wanderers()
        for late in (0, 9, 25)
        for ap in (row.ap, random.choice("Bac"))
    ]

    def city_of(rows):
        return load(
            frame(rows).drop(columns="end"),
            access_points=TABLE,
            log_timezone=TIMEZONE,
            timezone="UTC",
            timeout=900,
        )

    def crowd(city):
        return city.forecast(moment(BUSY)).crowd()

    then = crowd(city_of([row for row in rows if row.start <= BUSY]))
    assert then.sum().sum() > 0
    assert_same({"crowd": crowd(city_of(rows))}, {"crowd": then})


def test_a_later_roam_or_stop_of_an_open_session_changes_nothing(load):
    packets = [
        (time, row.user, ap, event, time - row.start)
        for row in wanderers()
        for time, ap, event in [
            (row.start, row.ap, "start"),
            (row.start + 15, "a", "update"),
            (row.end, "c", "stop"),
        ]
    ]
    table = pd.DataFrame(packets, columns=["time", "user", "ap", "event", "duration"])
    later, then = (
        load(rows, access_points=TABLE, timezone="UTC", timeout="30m")
        .forecast(moment(BUSY))
        .crowd()
        for rows in (table, table[table["time"] <= BUSY])
    )
    assert then.sum().sum() > 0
    assert_same({"crowd": later}, {"crowd": then})
