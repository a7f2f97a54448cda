"""The files in tests/inputs: one small log, as operators and spreadsheets save it."""

import pytest
from tiny_logs import INPUTS, values

from urmove import UrmoveError

WINDOW = "2015-10-17 16:00", "2015-10-17 16:15"


@pytest.fixture
def read(load):
    def read(log="clean.csv", table="access_points.csv", **options):
        return load(INPUTS / log, access_points=INPUTS / table, **options)

    return read


def check(city, window=WINDOW, profiles=True):
    stats = city.stats(*window).round(2)
    assert str(city.timezone) == "Europe/Paris"
    assert values(stats, "name", "people", "mean_duration_s") == [
        ("Place du Ralliement", 3, 580),
        ("Théâtre", 3, 1521.67),
        ("Bibliothèque", 2, 420),
    ]
    assert values(stats, "mean_age", "women", "men", "main_language") == (
        [(32.33, 1, 2, "fr"), (38, 2, 1, "fr"), (37.5, 1, 1, "fr")]
        if profiles
        else [(None, 0, 0, None)] * 3
    )
    assert city.flows(*window)["moves"].sum() == 4
    assert values(city.top_routes(*window, k=1), "route", "score") == [(tuple(stats["ap"]), 3)]


@pytest.mark.parametrize(
    "log", ["clean", "end_and_duration", "offsets", "numeric_ids", "damaged_rows", "radacct"]
)
def test_logs_that_need_no_option(read, log):
    check(read(f"{log}.csv"), profiles=log != "radacct")


def test_french_spreadsheets(read):
    check(read("spreadsheet_fr.csv", "access_points_fr.csv"))


def test_damaged_rows_are_each_reported(read):
    assert read("damaged_rows.csv").import_report.rejections() == [
        "damaged_rows.csv line 10: its start is not a date and time like 2015-10-17 16:05:00, "
        "between 1980 and 2100",
        "damaged_rows.csv line 11: it has no user",
        "damaged_rows.csv line 12: it ends before it starts",
        "damaged_rows.csv line 13: it has 2 fields, and the header 7",
    ]


def test_ambiguous_dates_need_their_order(read):
    with pytest.raises(UrmoveError, match=r"03/10 can be read two ways.*--date-order"):
        read("ambiguous_dates.csv")
    for order, day in [("dmy", "2015-10-03"), ("mdy", "2015-03-10")]:
        check(read("ambiguous_dates.csv", date_order=order), (f"{day} 16:00", f"{day} 16:15"))


def test_projected_positions_need_their_system(read):
    with pytest.raises(UrmoveError, match=r"not degrees.*--crs"):
        read(table="access_points_projected.csv")
    city = read(table="access_points_projected.csv", crs="EPSG:2154")
    check(city)
    assert values(city.stats().round(4), "lat", "lon") == values(read().stats(), "lat", "lon")


def test_clock_changes(read):
    assert read("clock_change.csv").stats()["mean_duration_s"].tolist() == [8400, 1200, 1200]


def test_hostile_names_stay_text(read):
    assert read(table="access_points_hostile.csv").stats()["name"].tolist() == [
        "<img src=x onerror=alert(1)>",
        "=1+1",
        '"; DROP TABLE visits; --',
    ]


@pytest.mark.parametrize("log", ["unifi.json", "controller_report.csv"])
def test_controller_exports(read, log):
    check(read(log), profiles=False)
