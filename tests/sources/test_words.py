"""Dates, durations and languages in words."""

from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pytest

from urmove import UrmoveError
from urmove.files.times import read_durations, read_times
from urmove.files.values import Text
from urmove.sources.profiles import languages
from urmove.store.visits import LANGUAGES


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Sat Oct 17 16:05:00 CEST 2015", "2015-10-17 14:05Z"),
        ("2015-10-25 02:30 CET", "2015-10-25 01:30Z"),
        ("Sat, 17 Oct 2015 16:05:00 +0200", "2015-10-17 14:05Z"),
        ("17/Oct/2015:16:05:00 +0200", "2015-10-17 14:05Z"),
        ("Sat Oct 17 2015 16:05:00 GMT+0200 (heure d’été)", "2015-10-17 14:05Z"),
        ("October 17th, 2015 at 4:05 PM", "2015-10-17 16:05"),
        ("Mar 17, 2015 16:05", "2015-03-17 16:05"),
        ("mar. 17 févr. 2015 16:05", "2015-02-17 16:05"),
        ("samedi 1er AOÛT 2015 à 16 h 05", "2015-08-01 16:05"),
        ("17-Oct-15 16:05", "2015-10-17 16:05"),
        ("20151017160500", "2015-10-17 16:05"),
    ],
)
def test_dates(written, meant):
    times = read_times(pa.array([written]), pytest.fail, ZoneInfo("Europe/Paris"))
    assert (times.us[0], times.is_utc[0]) == (pd.Timestamp(meant).value // 1000, "Z" in meant)


def test_another_zones_abbreviation_is_not_guessed(load, write):
    with pytest.raises(UrmoveError, match="abbreviation is not one of Europe/Paris; see --timez"):
        load(write("user,ap,time", "ann,A,17 Oct 2015 16:05 CST"), timezone="Europe/Paris")


def test_durations():
    meant = {
        "1 heure et 8 minutes": 4080,
        "1 Hour, 8 Mins, 5 Secs": 4085,
        "1h08": 4080,
        "2mn30s": 150,
        "1 j 2 h": 93600,
        "30 secondes": 30,
        "PT14M": 840,
    }
    assert (read_durations(pa.array([*meant]), 1)[0] / 1e6).tolist() == [*meant.values()]


def test_language_names():
    codes = languages(
        Text.of(pa.array(["French", "francais", "Anglais (US)", "Deutsch", "Elvish"]))
    )
    assert LANGUAGES.take(codes[:4]).to_pylist() == ["fr", "fr", "en", "de"]
    assert codes[4] < 0


def test_a_no_break_space_does_not_make_another_access_point(load, write):
    log = write("user,ap,time", "a,La Gare,2015-10-17 10:00", "b,La\u00a0Gare,2015-10-17 10:00")
    assert load(log).stats()["people"].tolist() == [2]


@pytest.mark.parametrize(
    ("written", "order"),
    [
        ("17.10.2015 15.50.00", None),
        ("Oct 17, 2015 @ 15:50:00.000", None),
        ("42294,6597222222", None),
        ("15-10-17 15:50:00", "ymd"),
        ("17-10-15 15:50:00", "dmy"),
    ],
)
def test_more_spellings_of_one_time(load, write, written, order):
    city = load(write("user;ap;start", f"ann;A;{written}"), date_order=order)
    assert f"{city.period[0]:%Y-%m-%d %H:%M:%S}" == "2015-10-17 15:50:00"


def test_a_short_year_is_not_guessed_at(load, write):
    with pytest.raises(UrmoveError, match=r"15-10-17 may have its year first.*--date-order"):
        load(write("user,ap,start", "ann,A,15-10-17 15:50:00"))


def test_a_databases_word_for_nothing_is_no_user(load, write):
    rows = [f"{user},A,2015-10-17 15:50" for user in ("ann", "bob", "NULL", "#N/A")]
    city = load(write("user,ap,start", *rows))
    assert city.import_report.rejected["line"].tolist() == [4, 5]


def test_a_joined_file_whose_columns_change_order_is_refused(load, write):
    lines = "user,ap,start", "ann,A,2015-10-17 15:50", "ap,user,start", "A,bob,2015-10-17 15:50"
    with pytest.raises(UrmoveError, match="line 3 starts again with the columns in another order"):
        load(write(*lines))
