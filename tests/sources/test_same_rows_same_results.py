from unittest.mock import patch

import pandas as pd
import pytest
from brute_force import accepted
from hypothesis import given, settings
from hypothesis import strategies as st
from random_logs import add, imported, logs
from tiny_logs import ACCESS_POINTS, everything, log, values, walk

import urmove

few = settings(max_examples=8)


@few
@given(logs().map(accepted), st.randoms(use_true_random=True))
def test_any_order_any_split_and_twice_over(rows, random):
    shuffled, cut = random.sample(rows, len(rows)), random.randrange(1, len(rows))
    with imported(rows) as whole, imported(shuffled[:cut]) as parts:
        add(parts.path, shuffled[cut:])
        assert everything(parts) == everything(whole)
        add(parts.path, rows)
        assert everything(parts) == everything(whole)


@few
@given(logs())
def test_a_changed_setting_equals_a_fresh_import(rows):
    changes = {"timeout": "2m", "bounce": 0, "timezone": "Asia/Kolkata"}
    with imported(rows) as changed, imported(rows, **changes) as fresh:
        for name, value in changes.items():  # one at a time: each must be remembered
            urmove.import_logs(changed.path, quiet=True, **{name: value})
        assert everything(changed) == everything(fresh)


@few
@given(logs())
def test_many_buckets_and_batches_equal_one(rows):
    with (
        imported(rows) as one,
        patch("urmove.pipeline.derive._TASK_ROWS", [len(rows) // 5] * 2),
        patch("urmove.files.typed._BATCH_ROWS", len(rows) // 2),
        imported(rows) as many,
    ):
        assert everything(many) == everything(one)
        assert many.manifest.totals == one.manifest.totals


def test_access_points_may_come_after_the_log(build):
    lines = walk("ann", "ABC")
    late = build(*lines)
    urmove.import_logs(late.path, access_points=ACCESS_POINTS, quiet=True)
    assert everything(late) == everything(build(*lines, access_points=ACCESS_POINTS))


def test_a_row_that_a_new_time_zone_turns_backwards_leaves_no_trace(load):
    rows = log("ann A 09:00 09:05 gender=F", "ann,bob B 10:00 10:05Z gender=M", "cy A 09:00")
    changed = load(rows)
    report = urmove.import_logs(changed.path, timezone="America/Lima", quiet=True).import_report
    fresh = load(rows, timezone="America/Lima")
    assert everything(changed) == everything(fresh)
    assert changed.info()["people"] == 2
    assert "2 rows would end before starting" in str(report)


def test_a_time_zone_that_turns_every_row_backwards_is_refused(build):
    city = build("ann A 10:00 10:05Z")
    with pytest.raises(urmove.UrmoveError, match="America/Lima"):
        urmove.import_logs(city.path, timezone="America/Lima", quiet=True)
    assert values(city.stats(), "mean_duration_s") == [(300,)]


def test_times_with_an_offset_stay_put_when_the_time_zone_changes(build):
    city = build("ann A 10:00Z 10:05Z")
    urmove.import_logs(city.path, timezone="Asia/Tokyo", quiet=True)
    assert city.period[0] == pd.Timestamp("2015-10-17 19:00", tz="Asia/Tokyo")
