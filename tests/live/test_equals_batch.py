"""Rows in any batches, open and then complete, late or twice, give what one import gives."""

import shutil
from functools import cache
from random import Random
from unittest.mock import patch

import pandas as pd
import pytest
import random_kinds
from brute_force import DAY, Row
from hypothesis import given, settings
from hypothesis import strategies as st
from random_logs import add, frame, logs
from stored_visits import derived_again, stored
from tiny_logs import ACCESS_POINTS, everything, log, people, values

import urmove
from urmove.common.bundled import DATA
from urmove.store.tables import Tables
from urmove.streets import read_streets

FIRST = Row("first", "a", random_kinds.BEGINNING)


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two workspaces of one row. They share a key, so that every visit can be compared."""

    @cache
    def original(bounce):
        return add(tmp_path_factory.mktemp("original"), [FIRST], bounce=bounce).path

    def twins(bounce=60):
        folder = tmp_path_factory.mktemp("twins")
        copies = [shutil.copytree(original(bounce), folder / name) for name in ("parts", "whole")]
        return [urmove.Workspace(copy, min_people=1) for copy in copies]

    return twins


@settings(max_examples=15)
@given(logs(), st.sampled_from([0, 60, 2000]), st.randoms(use_true_random=True))
def test_any_way_of_arriving(twins, rows, bounce, random):
    sent = [
        row._replace(end=None)
        for row in rows
        if (row.end or 0) > row.start and random.random() < 0.3
    ]
    sent += [*rows, *random.sample(rows, 3)]
    sent.sort(key=lambda row: row.start + random.choice([0, 0, 0, 100, 2 * DAY]))
    cuts = sorted(random.sample(range(1, len(sent)), min(5, len(sent) - 1)))
    city, whole = twins(bounce)
    intake = urmove.Intake(city)
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        intake.add(frame(sent[start:end]).to_csv(index=False).encode())
    live, again = derived_again(city)
    assert live == again
    # The totals are left out here, as they count the rows that were sent twice.
    assert live[0] == stored(add(whole.path, rows))[0]


@settings(max_examples=8)
@given(logs(), st.sampled_from([0, 60, 2000]), st.randoms(use_true_random=True))
def test_small_imports_among_live_batches(twins, rows, bounce, random):
    sent = sorted(rows, key=lambda row: row.start + random.choice([0, 0, 0, 100, 2 * DAY]))
    cuts = sorted(random.sample(range(1, len(sent)), min(5, len(sent) - 1)))
    city, whole = twins(bounce)
    intake = urmove.Intake(city)
    with patch("urmove.pipeline.import_steps._MOST_ADDED_SHARE", 1000):
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            if random.random() < 0.3:
                intake.add(frame(sent[start:end]))
            else:
                rows_sent = frame([FIRST, *sent[start:end]])  # A log of only bad rows is refused.
                urmove.import_logs(city.path, rows_sent, quiet=True, force=True)
    assert everything(city) == everything(add(whole.path, rows))
    added, again = derived_again(city)
    assert added == again


def test_a_small_import_leaves_the_earlier_people_as_they_are_stored(build):
    city = build(f"{people(40)} A 01T10:00 gender=F")
    (everyone,) = city.manifest.names("summary/people")
    # The third is late, so the gender that the second states is still the latest.
    for line in ("p0,new A 02T10:00 gender=F", "p0 B 05T10:00 gender=M", "p0 A 03T10:00 gender=F"):
        urmove.import_logs(city.path, log(line), quiet=True)
    assert everyone in city.manifest.tables
    assert len(city.manifest.names("summary/people")) == 2
    added, again = derived_again(city)
    assert added == again


def test_one_more_day_reads_and_writes_only_the_last_days(build, monkeypatch):
    def day(number):
        return log(*(f"{people(4)} {ap} {number:02}T{10 + n}:00" for n, ap in enumerate("AB")))

    city = build("ann C 01T09:00")
    for number in range(2, 12):
        urmove.import_logs(city.path, day(number), quiet=True)
    read, read_table = [], Tables.read

    def noting(tables, name, **options):
        read.append(tables.file(name))
        return read_table(tables, name, **options)

    monkeypatch.setattr(Tables, "read", noting)
    before = set(city.manifest.tables.values())
    report = urmove.import_logs(city.path, day(14), quiet=True).import_report
    assert not before & {file for file in read if file.startswith(("rows", "ap-visits"))}
    assert sum("ap-visits" in file for file in set(city.manifest.tables.values()) - before) == 1
    assert "2 days missing, with no visit at all: 2015-10-12, 2015-10-13" in report.warnings
    assert not any("silent" in warning for warning in report.warnings)
    added, again = derived_again(city)
    assert added == again


def test_a_device_that_never_leaves_does_not_have_every_day_written_again(build):
    def hours(day):
        return log(
            *(f"printer A {day:02}T{h:02}:00 {day:02}T{h + 11:02}:59:59.9" for h in (0, 6, 12)),
            f"printer A {day:02}T23:00 {day + 1:02}T00:30",
        )

    city = build("ann B 01T09:00", "printer B 01T00:00 01T00:01")
    intake = urmove.Intake(city)
    for day in range(2, 12):
        before = set(city.manifest.tables.values())
        intake.add(hours(day))
    rewritten = [
        file for file in set(city.manifest.tables.values()) - before if "ap-visits" in file
    ]
    assert len(rewritten) <= 4
    assert city.window("2015-10-02", "2015-10-12").curve(86_400_000_000).tolist() == [1] * 10
    intake.add(log("printer C 07T12:30 07T12:31"))  # a late row cuts the long visit short
    live, again = derived_again(city)
    assert live == again


def test_an_open_row_that_turns_out_shorter_takes_back_the_next_day(build):
    city = build("ann A 10:00 10:05")
    intake = urmove.Intake(city)
    intake.add(log("bob A 23:55"))
    assert city.period[1].day == 18
    intake.add(log("bob A 23:55 23:56"))
    assert f"{city.period[1]:%d %H:%M}" == "17 23:56"
    assert city.stats("2015-10-18", "2015-10-19").empty


def test_new_access_points_and_pairs_get_their_street_paths(build):
    table = ACCESS_POINTS.assign(
        lat=[60.17, 60.171, 60.169, 60.168], lon=[24.94, 24.944, 24.948, 24.95]
    )
    streets = read_streets(DATA / "helsinki.osm.pbf", None)
    city = build("ann C 10:00 10:05", "ann D 10:05", access_points=table, osm=streets)
    urmove.Intake(city).add(log("bob 0new 11:00 11:01", "bob A 11:01 11:05", "bob B 11:05"))
    live = values(city.flows(), "origin", "destination", "geometry")
    assert [len(line.coords) > 2 for *_, line in live[1:]] == [True, True]
    urmove.import_logs(city.path, quiet=True)
    assert live == values(city.flows(), "origin", "destination", "geometry")


def test_a_workspace_can_start_with_no_rows_and_share_the_work_with_imports(tmp_path):
    city = urmove.import_logs(
        tmp_path / "new", access_points=ACCESS_POINTS, min_people=1, quiet=True
    )
    intake = urmove.Intake(city)
    intake.add(log("ann A 10:00 10:05"))
    intake.add(log("ann B 10:05 10:10", "bob B 10:00"))
    urmove.import_logs(city.path, log("ann C 10:10 10:15"), timeout="1m", quiet=True)
    urmove.forget(city.path, user="bob")
    urmove.readmit(city.path, user="bob")
    intake.add(log("ann D 10:15", "bob A 10:01"))
    assert str(city.timezone) == "Europe/Paris"
    assert city.top_routes()["route"].tolist() == [("A", "B", "C", "D")]
    live, again = derived_again(city)
    assert live == again


def test_many_small_batches_leave_few_files(build):
    city = build("ann A 01T00:00")
    intake = urmove.Intake(city)
    for hour in range(0, 15 * 24, 6):
        intake.add(log(f"{people(3)} {'AB'[hour % 12 // 6]} {1 + hour // 24:02}T{hour % 24:02}:00"))
    assert city.info()["visits"] == 181
    assert len(city.manifest.names("rows/")) <= 6
    assert len(list((city.path / "tables").iterdir())) <= 2 * 15 + 3 + 6 + 10  # the last: outdated


def in_batches(city, table, random):
    """Mostly in order of time, with some rows late."""
    time = "time" if "time" in table else "start"
    table = table.sort_values(time, kind="stable")
    late = table.sample(frac=0.2, random_state=random.randrange(1000))
    table, intake = pd.concat([table.drop(late.index), late]), urmove.Intake(city)
    cuts = sorted(random.sample(range(1, len(table)), min(6, len(table) - 1)))
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        assert not len(intake.add(table[start:end].to_csv(index=False).encode()).rejected)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        (kind, seed)
        for kind, count in {"sightings": 4, "events": 4, "chaos": 10}.items()
        for seed in range(count)
    ],
)
def test_every_kind_in_any_batches(twins, kind, seed):
    random = Random(seed)
    if kind == "sightings":
        table = frame(random_kinds.sightings(random)).drop(columns="end")
    elif kind == "events":
        forms = {"durations": seed % 2 == 0, "ids": seed < 2}
        table = random_kinds.events_of(random_kinds.sessions(random), random, **forms)
    else:
        table = random_kinds.chaotic_events(random)
    city, whole = twins()
    in_batches(city, table, random)
    assert stored(city) == stored(add(whole.path, table))


def test_a_session_renewed_with_future_ends_is_repaired_by_its_real_end(build):
    began = pd.Timestamp.now("UTC").floor("s") - pd.Timedelta("1h")
    city = build("bob B 10:00 10:05")

    def send(end):
        urmove.Intake(city).add(
            pd.DataFrame([("ann", "A", began, end)], columns=["user", "ap", "start", "end"])
        )
        return city.stats()["mean_duration_s"][0]

    assert send(pd.Timestamp("2099-12-31", tz="UTC")) == 900
    assert 3600 + 900 <= send(began + pd.Timedelta("71min")) < 3600 + 900 + 300
    assert send(began + pd.Timedelta("50min")) == 3000
