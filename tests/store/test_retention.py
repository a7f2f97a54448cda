import time

import numpy as np
import pandas as pd
import pytest
from dashboard.viewer import scene
from tiny_logs import ACCESS_POINTS

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens
from urmove.pipeline.retention import retire_if_due

FIRST = pd.Timestamp("2024-03-20")  # The clocks go forward on the 31st.


def day(number):
    return str((FIRST + pd.Timedelta(days=number)).date())


def rows(days, thin_ap="C"):
    """Forty people at A, twenty overnight at B, and two at a third place."""
    stays = [("A", 40, 10, 12), ("B", 20, 22, 26), (thin_ap, 2, 10, 11), ("unlisted", 12, 9, 10)]
    return pd.DataFrame(
        {
            "user": f"{ap}{person}",
            "ap": ap,
            "start": FIRST + pd.Timedelta(days=number, hours=start),
            "end": FIRST + pd.Timedelta(days=number, hours=end),
            "gender": "F",
        }
        for number in days
        for ap, people, start, end in stays
        if ap != "unlisted" or number < 3
        for person in range(people)
    )


@pytest.fixture
def today(monkeypatch):
    def set_to(number):
        noon = pd.Timestamp(f"{day(number)} 12:00", tz="Europe/Paris")
        monkeypatch.setattr(time, "time_ns", lambda: noon.value)

    set_to(21)
    return set_to


@pytest.fixture
def city(tmp_path, today):
    return urmove.import_logs(
        tmp_path / "city", rows(range(20)), access_points=ACCESS_POINTS, keep="30d", quiet=True
    )


def published(city):
    return [
        city.published().series(day(0), day(20), every=every, by=by)
        for every in ("hour", "day")
        for by in ("ap", "zone")
    ]


def test_old_rows_go_and_the_published_series_stays_as_it_was(city, today):
    before, exact = published(city), city.series(day(14), day(20), every="hour")
    trend = city.trend().days["count"]
    for number in (35, 36, 44):
        today(number)
        retire_if_due(city.path)
    assert city.days[0].isoformat() == day(14)
    assert city.manifest.totals.rows == 6 * 62 + 20
    assert {file.name for file in (city.path / "tables").iterdir()} == {
        *city.manifest.tables.values()
    }
    for was, now in zip(before, published(city), strict=True):
        pd.testing.assert_frame_equal(was, now)
    later = city.series(day(14), day(20), every="hour")
    is_listed = exact["ap"] != "unlisted"
    pd.testing.assert_frame_equal(later[is_listed], exact[is_listed])
    assert np.allclose(city.trend().days["count"], trend, rtol=0.25, equal_nan=True)
    assert city.trend().days["count"].mean() == pytest.approx(trend.mean(), rel=0.1)


def test_the_kept_series_has_no_small_or_exact_figure(city, today):
    today(44)
    retire_if_due(city.path)
    owners = city.series(day(0), day(14)).set_index("ap")["count"]
    assert (owners["A"] % 5 == 0).all() and owners["C"].isna().all()
    for name in city.manifest.names("kept/ap/hours") + city.manifest.names("kept/ap/days"):
        cells = pd.read_parquet(city.path / "tables" / city.manifest.tables[name])
        assert (cells["who"] == 0).all() and "C" not in set(cells["place"])


def test_a_question_that_needs_the_rows_finds_no_data_on_kept_days(city, today):
    today(44)
    retire_if_due(city.path)
    periods = (day(0), day(5)), (day(14), day(19))
    assert city.compare(*periods).places.set_index("ap").loc["A", "before"] > 30
    women = city.compare(*periods, where=urmove.Filter(gender="women")).places
    assert not (women["before"] == 0).any() and not women["beyond_chance"].any()


def test_trends_outlives_the_last_row(city, today):
    before = published(city)
    today(60)
    retire_if_due(city.path)
    assert not city.manifest.names("rows/")
    for was, now in zip(before, published(city), strict=True):
        pd.testing.assert_frame_equal(was, now)
    with pytest.raises(urmove.UrmoveError, match="only the series"):
        city.flows()
    tokens = Tokens("owner")
    app = create_app(city, tokens).server
    for token in (tokens.owner, tokens.read_only):
        client = app.test_client()
        client.get(f"/?token={token}")
        assert "access points together" in str(scene(client))
        assert scene(client, page="explore")["refusal"] is None
    urmove.Intake(city).add(rows([59]))
    counts = city.series(day(0), day(60)).set_index("ap").loc["A", "count"]
    assert counts.iloc[1] > 25 and counts.iloc[59] == 40 and counts.iloc[22:59].isna().all()


def test_a_live_batch_forgets_too_and_old_logs_may_come_day_by_day(tmp_path, today):
    city = urmove.import_logs(tmp_path / "city", access_points=ACCESS_POINTS, keep=5, quiet=True)
    for number in range(3):
        report = urmove.import_logs(city.path, rows([number]), quiet=True).import_report
        assert "forgot 74 older rows" in str(report)
    assert (city.series(day(0), day(3)).set_index("ap").loc["A", "count"] > 25).all()
    urmove.Intake(city).add(rows([20]))
    today(27)
    urmove.Intake(city).add(rows([26]))
    assert city.manifest.totals.rows == 62


def test_forgetting_before_a_date_takes_the_kept_series_too(city, today):
    today(44)
    retire_if_due(city.path)
    assert city.imports()["settings"].tolist() == ["keep 30 days"]
    assert urmove.forget(city.path, before=day(4)).kept_days == 4
    assert str(city.series()["time"].min().date()) == day(4)
    urmove.undo(city.path)
    assert not city.manifest.names("kept/") and not city.manifest.keep_days


@pytest.mark.parametrize("keep", ["0d", "3m", "-1", "36h", "soon"])
def test_a_length_that_is_not_days_is_refused(tmp_path, keep):
    with pytest.raises(urmove.UrmoveError, match="like 90d"):
        urmove.import_logs(tmp_path / "city", rows([0]), keep=keep)
