"""When an import stops to ask about the clock, the positions or its bad rows, and when not."""

import numpy as np
import pandas as pd
import pytest
from network_logs import NETWORKS, visits
from tiny_logs import log, values

import urmove
from urmove import UrmoveError


def place(lat, lon):
    return pd.DataFrame({"ap": ["A"], "lat": [lat], "lon": [lon]})


SEOUL, ROME, MILAN, ANGERS = (
    place(37.5, 127),
    place(41.9, 12.5),
    place(45.46, 9.19),
    place(47.47, -0.55),
)


def swapped(table):
    return table.rename(columns={"lat": "lon", "lon": "lat"})


def days(devices=40, hours=(8, 20), shift_hours=0, mark=""):
    random = np.random.default_rng(0)
    minutes = random.integers(hours[0] * 60, hours[1] * 60, 600) + 1440 * random.integers(
        5, size=600
    )
    times = pd.Timestamp("2024-01-08") + pd.to_timedelta(minutes + 60 * shift_hours, "min")
    written = times.strftime(f"%Y-%m-%d %H:%M:%S{mark}")
    return pd.DataFrame(
        {"user": random.integers(devices, size=600), "ap": "A", "start": written, "duration": 60}
    )


@pytest.mark.parametrize(
    ("rows", "flag", "answer"),
    [
        (days(mark="Z"), "--ignore-offsets", {"ignore_offsets": True}),
        (days(shift_hours=-9), "--log-timezone UTC", {"log_timezone": "UTC"}),
    ],
)
def test_a_log_that_is_busy_all_night_is_asked_about(load, rows, flag, answer):
    with pytest.raises(UrmoveError, match=f"busy at night.*{flag}"):
        load(rows, access_points=SEOUL)
    assert visits(load(rows, access_points=SEOUL, **answer)) == visits(
        load(days(), access_points=SEOUL)
    )
    assert "busy at night" in str(load(rows, access_points=SEOUL, force=True).import_report)


def test_one_phone_or_an_evening_crowd_is_no_proof(load):
    assert "busy at night" in str(load(days(1, mark="Z"), access_points=SEOUL).import_report)
    assert load(days(hours=(16, 26), shift_hours=-1, mark="Z"), access_points=ANGERS).has_wifi
    assert load(days(), access_points=SEOUL).import_report.warnings == []


@pytest.mark.parametrize(
    ("table", "rows", "options", "sign"),
    [
        (ANGERS, days(), {}, "at sea"),
        (ROME, days(), {}, "in a large city"),
        (MILAN, days(mark="+01:00"), {}, "as the log's offsets have it"),
        (MILAN, days(), {"timezone": "Europe/Rome"}, "the time zone given"),
        (MILAN, days(hours=(12, 24), shift_hours=-1, mark="Z"), {}, "busy at night"),
    ],
)
def test_swapped_positions(load, table, rows, options, sign):
    with pytest.raises(UrmoveError, match=f"{sign}.*--swap-positions"):
        load(rows, access_points=swapped(table), **options)
    righted = load(rows, access_points=swapped(table), swap_positions=True, **options)
    assert values(righted.stats(), "lat", "lon") == values(table, "lat", "lon")
    assert "swapped" in str(
        load(rows, access_points=swapped(table), force=True, **options).import_report
    )


def test_a_logs_clock_stays_with_its_rows(load):
    city = load(NETWORKS / "plain.csv", access_points=NETWORKS / "aps.csv")
    before = visits(city)
    urmove.import_logs(city.path, NETWORKS / "utc_unmarked.csv", log_timezone="UTC", quiet=True)
    urmove.import_logs(city.path, quiet=True)
    assert (visits(city), str(city.timezone)) == (before, "Europe/Paris")


@pytest.mark.parametrize(
    ("good", "bad", "is_refused"), [(29, 27, True), (89, 10, True), (90, 10, False), (20, 9, False)]
)
def test_many_rows_that_fail_for_one_reason(load, write, good, bad, is_refused):
    rows = [f"u{n},A,{'2024-03-14 09:00' if n < good else 'soon'}" for n in range(good + bad)]
    file, other = write("user,ap,start", *rows), days()
    if is_refused:
        with pytest.raises(
            UrmoveError, match=f"{bad} of the .* log.csv .*its start is not.*--force"
        ):
            load([other, file])
    assert load(file, force=is_refused).info()["rows"] == good


def test_rows_with_no_device_never_stop_an_import(load):
    nobody = ["", "unknown", "N/A", "anonymous@uni.example", "00-00-00-00-00-00", "FFFF.FFFF.FFFF"]
    city = load(pd.DataFrame({"user": ["ann", *nobody * 5], "ap": "A", "time": "2024-03-14 09:00"}))
    assert (city.info()["rows"], len(city.import_report.rejected)) == (1, 30)


def test_a_row_years_from_the_others_is_rejected_by_line(load, monkeypatch):
    monkeypatch.setattr("urmove.files.typed._BATCH_ROWS", 2)
    rows = log(*(f"u{n} A 10:00 10:05" for n in range(7)))
    rows.loc[2, ["start", "end"]] = "2000-01-01 00:00", "2000-01-01 00:05"
    rows.loc[5, "end"] = "2025-10-17 10:05"
    city = load(rows)
    assert values(city.import_report.rejected, "line", "reason") == [
        (n, "it lies years from all the other rows") for n in (3, 6)
    ]
    assert (city.info()["rows"], city.period[0].year, city.period[1].year) == (5, 2015, 2015)
    assert urmove.Intake(city).add(b"user,ap,time\nann,A,1980-01-06 00:00").accepted == 0


def test_two_real_periods_years_apart_are_both_kept(load):
    earlier = days()[:30].replace("2024", "2019", regex=True)
    assert load(pd.concat([days(), earlier])).import_report.rejected.empty


def test_a_stated_session_is_kept_whole_and_a_placeholder_end_is_open(build):
    city = build("ann A 14T10:00 17T10:00")
    assert values(city.stats("2015-10-17 09:00"), "people", "mean_duration_s") == [(1, 86_400)]
    urmove.import_logs(city.path, log("bob B 10:00").assign(end="2099-12-31 23:59:59"), quiet=True)
    assert city.stats()["mean_duration_s"].tolist() == [86_400, 900]


def hourly(hours=8):
    return log(*(f"ann,bob {'AABB'[hour % 4]} {9 + hour:02}:00" for hour in range(hours)))


def test_the_timeout_suits_the_pace_of_a_first_log_and_is_only_pointed_out_later(load, build):
    city = load(hourly())
    assert (city.info()["timeout_s"], city.info()["moves"]) == (65 * 60, 6)
    assert load(hourly(), timeout="15m").info()["timeout_s"] == 900
    later = urmove.import_logs(build("cy A 10:00").path, hourly(), quiet=True)
    assert "seen again every 1 h, and time out between" in str(later.import_report)
    assert later.info()["timeout_s"] == 900


def test_durations_that_are_mostly_the_timeout_say_so(build):
    city = build("ann A 10:00", "ann A 10:05", "bob B 10:00 10:01")
    assert city.stats()["timeout_share"].tolist() == [0.75, 0]
    assert "durations mostly reflect the timeout" in str(city.import_report)


def test_ties_favour_no_place_and_follow_no_name(load):
    def people(names):
        table = pd.DataFrame({"ap": names, "lat": [47.1, 47.2, 47.3], "lon": -0.55})
        rows = pd.DataFrame(
            {"user": np.arange(600) // 3, "ap": names * 200, "time": "2024-03-14 09:00"}
        )
        return load(rows, access_points=table).stats().sort_values("lat")["people"].tolist()

    assert people(["A", "B", "C"]) == people(["z", "y", "x"])
    assert min(people(["A", "B", "C"])) > 50
