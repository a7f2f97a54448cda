import os
import shlex
import subprocess
import sys

import geopandas as gpd
import pandas as pd
import pytest
from tiny_logs import ACCESS_POINTS, INPUTS, log, people, walk

import urmove

ALL = "--min-people", 1
CLEAN = INPUTS / "clean.csv"


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    rows = log(*walk(people(5), "ABC"), *walk("ann", "CD"))
    folder = tmp_path_factory.mktemp("city")
    return urmove.import_logs(folder, rows, access_points=ACCESS_POINTS, quiet=True).path


def test_import_reports_on_standard_error(run, tmp_path):
    done = run(
        *("import", tmp_path / "city", INPUTS / "damaged_rows.csv", INPUTS / "radacct.csv"),
        *("--access-points", INPUTS / "access_points.csv", "--rejected", tmp_path / "bad.csv"),
    )
    assert (done.status, done.out) == (0, "")
    for said in ["21 log rows", "9 rows repeated", "8 visits and 4 moves", "line 11", "Paris"]:
        assert said in done.err
    assert pd.read_csv(tmp_path / "bad.csv")["line"].tolist() == [10, 11, 12, 13]


def test_import_options_reach_the_workspace(run, write, tmp_path):
    run(
        *(
            "import",
            tmp_path,
            write("kto,ap,start", "ann,Łódź,03/10/2015 10:00", encoding="cp1250"),
        ),
        *("--column", "user=kto", "--date-order", "mdy", "--encoding", "cp1250"),
        *("--timezone", "Europe/Warsaw", "--timeout", "35m", "--bounce", "0"),
        *("--access-points", INPUTS / "access_points_projected.csv", "--crs", "EPSG:2154"),
    )
    facts = {row["fact"]: row["value"] for row in run("info", tmp_path).rows}
    assert facts["to"] == "2015-03-10 10:35:00+01:00"
    assert (facts["timezone"], facts["bounce_s"]) == ("Europe/Warsaw", "0.0")
    assert (facts["not_on_the_map"], facts["people"]) == ("Łódź", "fewer than 5")


def test_stats(run, city):
    done = run("stats", city)
    assert [(row["ap"], row["suppressed"], row["people"]) for row in done.rows] == [
        ("A", "False", "5"),
        ("B", "False", "5"),
        ("C", "False", "6"),
        ("D", "True", ""),
    ]
    assert "Withheld: 1 row," in done.err
    window = "--from", "2015-10-17 10:02", "--to", "2015-10-17 10:04"
    zones = run("stats", city, *window, "--by", "zone", *ALL).rows
    assert [(row["ap"], row["people"]) for row in zones] == [("D", "1"), ("North", "5")]


def test_flows(run, city):
    assert run("flows", city).out.splitlines() == [
        "origin,destination,moves,people,origin_name,destination_name",
        "A,B,5,5,Square,Theatre",
        "B,C,5,5,Theatre,Library",
    ]
    by_zone = run("flows", city, "--by", "zone", *ALL).out
    assert by_zone.endswith("North,South,5,5,North,South\nSouth,D,1,1,South,Station\n")


def test_routes(run, city):
    assert run("routes", city, *ALL).out.splitlines() == [
        "rank,score,route,route_names",
        "1,10,A > B > C,Square > Theatre > Library",
        "2,1,C > D,Library > Station",
    ]
    assert len(run("routes", city, *ALL, "-k", 1).rows) == 1
    assert run("routes", city, *ALL, "--between", "A", "D").out.splitlines() == [
        "rank,probability,route,route_names",
        "1,1.0,A > B > C > D,Square > Theatre > Library > Station",
    ]


def test_backtest(run, city):
    span = "--from", "2015-10-17 10:00", "--to", "2015-10-17 10:05"
    done = run("backtest", city, *span, "--model", "markov")
    assert [row["model"] for row in done.rows] == ["markov"] * 15 + ["stay"] * 15
    assert float(done.rows[-1]["brier"]) == 2  # everyone has left by then
    assert "from the place alone" in done.err and "when the person is known" in done.err
    summary = run("backtest", city, *span, "--table", "summary").rows
    assert [row["model"] for row in summary] == ["habits", "markov", "stay"]
    places = run("backtest", city, *span, "--table", "places").rows
    assert {row["ap"] for row in places} == {"A", "B", "C"}
    refused = run("backtest", city, "--model", "hindsight")
    assert refused.status and "not scored" in refused.err


def test_durations(run, city):
    (summary,) = run("durations", city).rows
    assert (float(summary["visits"]), float(summary["mean_s"])) == (17, 120)
    for table in ("distribution", "over_time", "by_hour"):
        rows = run("durations", city, "--table", table).rows
        assert sum(float(row["visits"]) for row in rows) == 17
    assert [row["ap"] for row in run("durations", city, "--table", "places").rows] == list("ABC")


def test_forecast(run, city):
    now = "--at", "2015-10-17 10:00"
    replay = run("forecast", city, *now, "--ap", "A", "--model", "hindsight", *ALL)
    assert [row["B"] for row in replay.rows[:4]] == ["0.0", "1.0", "1.0", "0.0"]
    assert "not a forecast" in replay.err
    crowd = run("forecast", city, *now, "--model", "stay").rows
    assert crowd[-1] == {"minute": "15", "A": "5.0", "B": "0.0", "C": "", "D": "0.0"}
    assert "outside the data" in run("forecast", city, "--at", "2020-01-01").err


def test_serve_passes_its_options_on(run, city, monkeypatch):
    calls = []
    monkeypatch.setattr("urmove.cli.serve.run", lambda *a, **k: calls.append((a, k)))
    run()
    run("serve", city, "--port", 0, "--no-browser", *ALL)
    same = {"host": "127.0.0.1", "tiles": None, "radius_port": None}
    assert calls == [
        ((None,), same | {"port": 8050, "open_browser": True, "min_people": 5}),
        ((city,), same | {"port": 0, "open_browser": False, "min_people": 1}),
    ]


@pytest.mark.parametrize("command", ["stats", "flows", "routes"])
def test_an_empty_window_prints_a_header_and_says_when_the_data_is(run, city, command):
    done = run(command, city, "--from", "2020-01-01")
    assert done.rows == [] and done.out
    assert "2015-10-17 10:00 to 2015-10-17 10:06" in done.err


@pytest.mark.parametrize("command", ["stats", "flows", "routes"])
@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", pd.read_csv),
        ("json", pd.read_json),
        ("parquet", gpd.read_parquet),
        ("geojson", gpd.read_file),
        ("gpkg", gpd.read_file),
    ],
)
def test_output_formats(run, city, tmp_path, command, suffix, read):
    path, printed = tmp_path / f"out.{suffix}", run(command, city).rows
    assert run(command, city, "--from", "2020-01-01", "-o", path).status == 0
    assert run(command, city, "-o", path)[:2] == (0, "")
    table = read(path)
    assert len(table) == len(printed)
    assert set(table) - {"geometry"} == set(printed[0])
    assert suffix in ("csv", "json") or table.geometry.notna().all()


def test_a_spreadsheet_finds_no_formula(run, build):
    table = ACCESS_POINTS.assign(ap=["@A", "B", "C", "-4"], name=["=1+1", "+x", "-x", "a=b"])
    path = build(*walk("ann", ["@A", "B", "C", "-4"]), access_points=table).path
    assert [(row["ap"], row["name"], row["lon"]) for row in run("stats", path).rows] == [
        ("-4", "a=b", "-0.556"),
        ("'@A", "'=1+1", "-0.55"),
        ("B", "'+x", "-0.552"),
        ("C", "'-x", "-0.554"),
    ]
    assert run("routes", path, *ALL).rows[0]["route"] == "'@A > B > C > -4"
    assert "'@A" in run("forecast", path, "--at", "2015-10-17 10:00", "--model", "stay").rows[0]


def test_a_terminal_gets_a_table_with_no_markup_obeyed(run, build, monkeypatch):
    table = ACCESS_POINTS.assign(name="[red]\x1b[2J")
    path = build(*walk("ann", "AB"), access_points=table).path
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    out = run("stats", path, *ALL).out
    assert "[red]" in out and "\x1b[2J" not in out and "," not in out
    assert "(offline)" in run("forecast", path, "--at", "2015-10-17 10:00", "--ap", "A").out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("stats {tmp}", "no workspace"),
        ("import {tmp}", "no workspace"),
        ("import {tmp} {tmp}/none.csv", "no file"),
        ("import {tmp} {tmp}", "is a folder"),
        ("import {tmp} {log} --column user", "ROLE=NAME"),
        ("import {tmp} {log} --encoding runic", "unknown encoding"),
        ("import {tmp} {log} --osm {tmp}/none.osm", "none.osm"),
        ("import {file} {log}", "Could not write the workspace"),
        ("stats {city} --from noon", "not a time"),
        ("stats {city} --min-people 0", "1 or more"),
        ("stats {city} -o {tmp}/out.txt", "must end in"),
        ("stats {city} -o {tmp}/none/out.csv", "no folder"),
        ("routes {city} -k 0", "k must be"),
        ("forecast {city} --at '2015-10-17 10:00' --ap Z", "no such access point"),
        ("forecast {city} --at '2015-10-17 10:00' -o {tmp}/out.geojson", "no geometry"),
    ],
)
def test_a_mistake_gives_one_message(run, city, tmp_path, write, command, cause):
    names = {"tmp": tmp_path, "city": city, "log": CLEAN, "file": write()}
    done = run(*(word.format(**names) for word in shlex.split(command)))
    assert (done.status, done.out) == (1, "")
    *progress, message = done.err.splitlines()
    assert message.startswith("urmove: ") and cause in message
    assert all(line.endswith("…") for line in progress)


def test_a_usage_error_names_the_option(run, city):
    done = run("stats", city, "--by", "street")
    assert done.status == 2 and "--by" in done.err


def test_as_a_process_whose_streams_are_ascii(tmp_path):
    def urmove_(*arguments):
        command = [sys.executable, "-m", "urmove", *arguments]
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.run(command, capture_output=True, env=environment, encoding="utf-8")

    missing = urmove_("stats", tmp_path)
    assert (missing.returncode, len(missing.stderr.splitlines())) == (1, 1)
    urmove_("import", tmp_path, CLEAN, "--access-points", INPUTS / "access_points.csv")
    assert "Théâtre" in urmove_("stats", tmp_path).stdout
