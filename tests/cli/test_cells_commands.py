import pytest


@pytest.fixture
def files(write):
    rows = [f"2003-03-03 08:0{minute}:00,{cell}" for minute, cell in enumerate("HaWHaaW")]
    return write("time,cell", *rows), "--bases", write("cell", "H", "W", name="bases.csv")


def test_replay(run, files):
    assert run("cells", "replay", *files, "--model", "routes").out.splitlines() == [
        "row,time,cell,origin,predicted,probability,actual",
        "2,2003-03-03 08:01:00,a,H,,,W",
        "5,2003-03-03 08:04:00,a,H,W,1.0,W",
    ]


def test_evaluate(run, files):
    (row,) = run("cells", "evaluate", *files, "--model", "f2", "--threshold", "1").rows
    assert [row[name] for name in ("accuracy", "correct", "low_correct")] == ["0.5", "0.0", "0.5"]
    assert run("cells", "evaluate", *files, "--by-week").rows[0]["week"].startswith("2003-03-03")


def test_evaluate_fits_a_terminal(run, files, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = [line.split() for line in run("cells", "evaluate", *files).out.splitlines()]
    assert ["familiar", "cells", *"00000"] in lines


def test_bases(run, files):
    rows = run("cells", "bases", *files).rows
    assert [(row["base"], row["arrivals"]) for row in rows] == [("H", "1"), ("W", "2")]


def test_a_log_too_short_for_a_base(run, files):
    status, out, err = run("cells", "replay", files[0])
    assert (status, out) == (1, "") and "too short to have a base" in err


def test_add_then_info(run, files, tmp_path):
    assert run("cells", "add", tmp_path / "city", *files).status == 0
    assert {"fact": "cell_logs", "value": "log"} in run("info", tmp_path / "city").rows
    assert "holds only cell logs" in run("stats", tmp_path / "city").err
