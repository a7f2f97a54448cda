from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
from tiny_logs import ACCESS_POINTS, at, values, walk

TABLES = ["stats", "flows", "top_routes", "street_load"]


@pytest.mark.parametrize("by", ["ap", "zone"])
def test_an_empty_window_keeps_its_columns(build, by):
    city = build(*walk("ann", "AC"), access_points=ACCESS_POINTS)
    for window in [(at("08:00"), at("09:00")), ("2020-01-01", None), (None, "2001-01-01")]:
        for name in TABLES:
            empty, full = getattr(city, name)(*window, by=by), getattr(city, name)(by=by)
            assert (len(empty), list(empty)) == (0, list(full))
        assert len(city.graph(*window, by=by)) == 0
        assert city.details("D", *window, by=by).stats is None


@pytest.mark.parametrize("options", [{}, {"access_points": ACCESS_POINTS}], ids=["bare", "placed"])
def test_a_workspace_of_one_row(build, options):
    city = build("ann A 10:00", **options)
    assert [len(getattr(city, name)()) for name in TABLES] == [1, 0, 0, 0]
    assert city.details("A").durations["15–30"] == 1
    assert city.forecast(at("10:05"), "markov").crowd()["A"].tolist() == [1] * 15


def test_a_workspace_with_no_positions(build):
    city = build(*walk("ann", "ABC"))
    for table in (city.stats(), city.flows(), city.top_routes(), city.routes_between("A", "C")):
        assert len(table) and table.geometry.isna().all()


def test_a_visit_of_days_counts_once_and_as_24_hours(build):
    city = build("ann A 14T10:00 15T10:00", "ann A 15T10:00 16T10:00", "ann A 16T09:00 17T09:00")
    for window in [(), (at("08:00"), at("08:15")), (at("15T00:00"), at("18T00:00"))]:
        assert values(city.stats(*window), "visits", "mean_duration_s") == [(1, 86400)]


def test_a_window_takes_any_kind_of_time(build):
    city = build("ann A 16T23:00 00:00", "bob B 00:00 00:01", timezone="Europe/Paris")
    for midnight in [
        date(2015, 10, 17),
        datetime(2015, 10, 16, 22, tzinfo=UTC),
        pd.Timestamp("2015-10-17"),
        np.datetime64("2015-10-17T00:00:00.000000000"),
    ]:
        assert [city.stats(*w)["ap"].item() for w in [(None, midnight), (midnight,)]] == ["A", "B"]


def test_the_curve_counts_people_in_each_step(build):
    city = build("ann A 10:00 10:10", "bob A 10:04 10:05", "bob B 10:05 10:06", "bob A 10:09 10:11")
    window, step_us = city.window(at("10:00"), at("10:20")), 5 * 60 * 10**6
    assert window.curve(step_us).tolist() == [2, 2, 1, 0]
    assert window.curve(step_us, "B").tolist() == [0, 1, 0, 0]


def test_details_say_where_people_came_from_and_went(build):
    details = build(*walk("ann,bob", "ABC"), *walk("cy", "DB")).details("B")
    assert values(details.arrivals, "origin", "moves") == [("A", 2), ("D", 1)]
    assert values(details.departures, "destination", "moves") == [("C", 2)]
