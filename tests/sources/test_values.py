from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from tiny_logs import log, values

from urmove import UrmoveError


def one_each(column, cells, **others):
    """A row for each cell, each with its own user and access point, in that order."""
    ids = [f"id{number:02}" for number in range(len(cells))]
    return pd.DataFrame(
        {"user": ids, "ap": ids, "start": "2015-10-17 10:00", **others, column: cells}
    )


def test_spellings_of_a_time(load):
    spellings = [
        "2015-10-17 16:05",
        "2015/10/17 16:05:00.000",
        "17.10.2015 16h05",
        "17/10/15 4:05 PM",
        "2015-10-17T14:05:00Z",
        "2015-10-17 09:35:00-04:30",
        "2015-10-17 17:05 Europe/Helsinki",
        "1445090700",
        "1445090700000",
        "1445090700000000000",
    ]
    city = load(one_each("start", spellings, end="2015-10-17 16:06"), timezone="Europe/Paris")
    assert city.stats()["mean_duration_s"].tolist() == [60] * len(spellings)


def test_impossible_times_are_rejected(load):
    bad = ["2015-02-30 10:00", "2015-10-17 10:61", "1970-01-01 00:00", "2015-10-17 10:00 CST"]
    city = load(one_each("start", bad + ["2015-10-17 10:00"] * 4))
    assert city.import_report.rejected["line"].tolist() == [1, 2, 3, 4]


def test_one_late_date_settles_the_order_of_all(load):
    city = load(one_each("start", ["10/03/2015 12:00 AM", "10/17/2015 12:00 PM"]))
    assert city.period[0] == datetime(2015, 10, 3, tzinfo=UTC)
    assert city.period[1] == datetime(2015, 10, 17, 12, 15, tzinfo=UTC)


def test_a_heading_can_state_the_clock_and_the_unit(load):
    rows = log("ann A 10:00").rename(columns={"start": "Start (UTC)"})
    city = load(rows.assign(**{"Durée (min)": "2,5"}), timezone="Europe/Paris")
    assert [f"{time:%H:%M:%S}" for time in city.period] == ["12:00:00", "12:02:30"]


def test_spellings_of_a_duration(load):
    spellings = ["5400", "5400,0", "01:30:00", "1 hrs 30 min 0 sec", "1,5 h", "PT1H30M"]
    city = load(one_each("duration", [*spellings, "5,400", "5,400 s", "90:00", "-1"]))
    assert city.stats()["mean_duration_s"].tolist() == [5400] * len(spellings)
    assert len(city.import_report.rejected) == 4


def test_an_open_session_lasts_the_timeout(load):
    city = load(one_each("end", ["", "NULL", "0000-00-00 00:00:00", None]), timeout="35m")
    assert city.stats()["mean_duration_s"].tolist() == [2100] * 4


@pytest.mark.parametrize("timeout", ["1m30s", "1,5m", 90, timedelta(seconds=90)])
def test_spellings_of_the_timeout(build, timeout):
    assert build("ann A 10:00", timeout=timeout).manifest.timeout_s == 90


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"timeout": "soon"}, "length of time"),
        ({"timeout": "25h"}, "up to 24h"),
        ({"bounce": -1}, "length of time"),
        ({"timezone": "Paris"}, "not a time zone"),
        ({"date_order": "ydm"}, "dmy, mdy or ymd"),
        ({"columns": {"colour": "x"}}, "not a role"),
        ({"columns": {"user": "x"}}, "no column 'x'"),
        ({"columns": {"user": "user", "ap": "user"}}, "same column"),
    ],
)
def test_bad_options(build, option, cause):
    with pytest.raises(UrmoveError, match=cause):
        build("ann A 10:00", **option)


def test_spellings_of_a_mac_address_are_one_user(load):
    macs = ["0a:1b:2c:3d:4e:5f", " 0A-1B-2C-3D-4E-5F ", "0a1b.2c3d.4e5f", "0A1B2C3D4E5F"]
    assert load(one_each("user", macs)).info()["people"] == 1


def test_other_ids_are_exact_text(load):
    assert load(one_each("user", ["ann", "Ann", "NA", "06", "6", "6.0"])).info()["people"] == 6


def test_languages(load):
    city = load(one_each("language", ["FR", "en_GB", "deu", "fr-FR,en;q=0.8", "N/A", "zz", "é"]))
    assert city.stats()["main_language"].fillna("").tolist() == ["fr", "en", "de", "fr", "", "", ""]
    assert "2 rows: language not understood" in str(city.import_report)


def test_other_and_unknown_genders_are_never_women_or_men(load):
    stats = load(one_each("gender", ["Female", "homme", "non-binary", "", "2"])).stats()
    genders = stats[["women", "men", "other_gender", "unknown_gender"]].to_numpy(int)
    assert genders.argmax(axis=1).tolist() == [0, 1, 2, 3, 3]


def test_impossible_ages_are_unknown(load):
    stats = load(one_each("age", ["0", "34,5", "100", "101", "-3", "old"])).stats()
    assert values(stats, "mean_age") == [(0,), (34,), (100,), (None,), (None,), (None,)]
