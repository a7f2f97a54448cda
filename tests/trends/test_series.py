"""The series against plain Python, and the judgement of no data."""

from collections import defaultdict
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from tiny_logs import ACCESS_POINTS, log, people, values

import urmove
from urmove.workspace import stored_state


def random_log(seed, first="2015-10-23", days=5, rows=400):
    """It spans the night on which Paris puts its clocks back."""
    random = np.random.default_rng(seed)
    start = pd.Timestamp(first, tz="UTC") + pd.to_timedelta(
        random.integers(days * 86400, size=rows), "s"
    )
    end = start + pd.to_timedelta(random.choice([60, 3600, 9000, 90000], rows), "s")
    ap = random.choice(list("ABCD"), rows)
    return pd.DataFrame(
        {"user": random.integers(30, size=rows), "ap": ap, "start": start, "end": end}
    )


def by_hand(city, by, every):
    """Distinct users in each place and step, from the stored visits."""
    level, found = stored_state(city).level(by), defaultdict(set)
    visits = level.visits(0, 2**60)
    for user, place, start_us, end_us in zip(
        visits.user, visits.place, visits.start_us, visits.end_us, strict=True
    ):
        for hour in range(start_us // 3600_000_000, (end_us - 1) // 3600_000_000 + 1):
            time = pd.Timestamp(hour * 3600, unit="s", tz="UTC").tz_convert(city.timezone)
            step = time.normalize() if every == "day" else time
            found[level.places.labels[place], step.value].add(user)
    return {key: len(users) for key, users in found.items()}


def counted(city, **options):
    table = city.series(**options)
    return {(ap, time.value): n for ap, time, n in values(table, "ap", "time", "count") if n}


@pytest.mark.parametrize("first", ["2015-10-23", "2015-03-27"], ids=["clocks back", "forward"])
def test_hours_and_days_are_the_distinct_users(load, first):
    city = load(random_log(1, first), access_points=ACCESS_POINTS, force=True)
    last_us = pd.Timestamp(city.days[1] + timedelta(1), tz=city.timezone).value
    for by in ("ap", "zone"):
        for every in ("hour", "day"):
            expected = {key: n for key, n in by_hand(city, by, every).items() if key[1] < last_us}
            assert counted(city, by=by, every=every) == expected
    hours = city.series(every="hour").query("ap == 'A'")["time"]
    assert (hours.diff().dropna() == pd.Timedelta(hours=1)).all()


def test_live_rows_imports_and_forgetting_keep_it_current(load):
    log = random_log(2).sort_values("start")
    options = {"access_points": ACCESS_POINTS, "force": True}
    city = load(log[:300], **options)
    urmove.import_logs(city.path, log[300:330], quiet=True, force=True)
    intake = urmove.Intake(city)
    for rows in (log[330:360], log[360:399], log[399:].assign(ap="0 new")):
        intake.add(rows)
    whole = pd.concat([log[:399], log[399:].assign(ap="0 new")])
    for every in ("hour", "day"):
        assert city.series(every=every).equals(load(whole, **options).series(every=every))
    urmove.forget(city.path, user="7")
    assert city.series().equals(load(whole[whole["user"] != 7], **options).series())


def test_it_is_read_without_the_visits(load):
    city = load(random_log(3), force=True)
    expected = city.series()
    for name, file in city.manifest.tables.items():
        if "/visits/2015-10-24" in name:
            (city.path / "tables" / file).unlink()
    assert urmove.Workspace(city.path, min_people=1).series().equals(expected)


def daily(ap, days, count):
    return [f"{people(count, ap)} {ap} {day:02}T10:00 {day:02}T10:05" for day in days]


def days_without_data(city):
    table = city.series().query("coverage == 0")
    assert table["count"].isna().all()
    return {ap: days.dt.day.tolist() for ap, days in table.groupby("ap")["time"]}


def test_silence_is_no_data_only_where_many_were_expected(build):
    month = range(5, 26)
    workdays = [day for day in month if (day - 5) % 7 < 5]
    city = build(
        *daily("always", month, 30),
        *daily("office", workdays, 30),
        *daily("market", [6, 13, 20], 30),
        *daily("quiet", [5, 6, 8, 12, 13, 14, 19, 23], 1),
        *daily("event", [17], 300),
        *daily("broken", [day for day in month if day not in (13, 14)], 30),
        *daily("new", range(19, 26), 30),
    )
    assert days_without_data(city) == {"broken": [13, 14], "new": list(range(5, 19))}
    weeks = city.series(every="week").set_index("ap")
    assert values(weeks.loc[["broken"]], "count", "coverage")[1] == (30, pytest.approx(5 / 7))
    assert weeks.loc["office", "count"].tolist() == [pytest.approx(150 / 7)] * 3


def test_a_workday_with_nobody_anywhere_is_no_data_but_a_closed_weekend_is_not(build):
    city = build(*daily("office", [5, 6, 8, 9, 12], 8))
    assert days_without_data(city) == {"office": [7]}


def test_small_counts_are_withheld_and_not_called_no_data(build):
    table = build(*daily("A", [5, 6], 9), *daily("B", [5, 6], 2), min_people=5).series()
    assert values(table, "count", "coverage") == [(9, 1)] * 2 + [(None, 1)] * 2
    assert table.attrs["withheld_rows"] == 2


def test_a_stray_old_row_adds_one_day(build, load):
    log = pd.concat([random_log(4), random_log(4, "1980-01-01", 1, 1)])
    city = load(log, force=True)
    assert city.series()["time"].nunique() < 10
    assert len(city.trend().days) < 10


def test_a_new_place_is_not_growth_and_a_broken_one_no_decline(build):
    days = range(1, 29)
    city = build(
        *daily("A", days, 40),
        *daily("B", [day for day in days if not 8 <= day < 15], 20),
        *daily("C", range(22, 29), 30),
    )
    trend = city.trend()
    assert trend.days["count"].tolist() == pytest.approx([90] * 28, abs=0.2)
    assert trend.days["estimated"][[0, 9, 27]].tolist() == pytest.approx(
        [1 / 3, 5 / 9, 0], abs=0.01
    )
    assert trend.week.loc["Monday", 10] == 90 and trend.week.loc["Monday", 11] == 0
    assert city.trend(places=["C"]).days["count"].notna().sum() == 7


def test_the_year_before_has_the_same_weekdays_and_holidays_are_named(load):
    days = pd.date_range("2014-07-07", "2015-07-20")
    rows = [
        (f"u{user}", "A", day + pd.Timedelta(hours=12))
        for day in days
        for user in range((2 if day.weekday() == 6 else 4) * (3 if day >= days[364] else 2))
    ]
    city = load(
        pd.DataFrame(rows, columns=["user", "ap", "start"]), access_points=ACCESS_POINTS[:1]
    )
    trend = city.trend("2015-07-06")
    assert trend.change_percent == pytest.approx(50)
    assert (trend.days["count"] == 1.5 * trend.days["year_before"]).all()
    assert trend.line("week")["holiday"].notna().tolist() == [False, True, False]


def test_quiet_days_count_in_a_mean_even_if_they_are_withheld(build):
    weekends = [day for day in range(5, 26) if (day - 5) % 7 > 4]
    workdays = sorted(set(range(5, 26)) - set(weekends))
    lines = *daily("A", workdays, 70), *daily("A", weekends, 2), *daily("C", range(5, 26), 30)
    city = build(*lines, min_people=5)
    exact, published = (each.trend(places=["A"]) for each in (city, city.published()))
    assert exact.days["count"].isna().sum() == 6
    assert [exact.mean, *exact.line("week")["count"]] == [50.6] * 4
    assert published.mean == pytest.approx(50, rel=0.1)


def test_a_broken_counter_is_no_decline_in_any_span_or_comparison(load):
    counts = pd.DataFrame(500, pd.date_range("2015-01-01", "2015-03-31", name="date"), list("ABCD"))
    counts.loc["2015-03-01":, ["A", "B"]] = [-1, 0]
    city = load(counts.reset_index())
    assert city.trend("2015-03-01").mean == city.trend(end="2015-03-01").mean == 2000
    places = city.compare(("2015-02-01", "2015-03-01"), ("2015-03-01", None)).places
    assert dict(values(places, "ap", "status")) == {
        "A": "no data",
        "B": "no data",
        "C": "ok",
        "D": "ok",
    }
    assert city.series("2015-03-02", "2015-03-03")["count"][1] == 0
    with pytest.raises(urmove.UrmoveError, match="whole days"):
        city.stats(where=urmove.Filter(hours="3-4"))


def test_published_series_keeps_counters_and_shows_no_lone_walker(build, tmp_path):
    places = ACCESS_POINTS.drop(columns="zone")
    city = build(*daily("A", [12, 13, 15, 16], 20), access_points=places, min_people=5)
    counts = pd.DataFrame(
        {"ap": "D", "start": ["2015-10-13 10:00", "2015-10-13 11:00"], "count": 3}
    )
    urmove.import_logs(city.path, counts, quiet=True)
    without = city.published().series()
    assert without.query("ap == 'D'")["count"].tolist() == [6]
    walk = [f"her {'BC'[n % 2]} 14T21:{n}0 14T21:{n}5" for n in range(6)]
    urmove.import_logs(city.path, log(*walk), quiet=True)
    assert city.published().series().equals(without)
