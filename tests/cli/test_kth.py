"""Figures that brute_force.py gives for the KTH campus log (Pajevic, Karlsson and Fodor)."""

import shutil

import pytest
from tiny_logs import values

from urmove import Workspace

HOUR = "2014-01-02 12:00", "2014-01-02 13:00"
TOP = "Bldg3AP121", "Bldg20AP22", "Bldg20AP5", "Bldg20AP25", "Bldg20AP28"


def test_the_api(kth_path):
    city = Workspace(kth_path, min_people=1)
    info, stats, flows = city.info(), city.stats(*HOUR), city.flows(*HOUR)
    assert (info["visits"], info["moves"], info["moves_by_zone"]) == (30_847, 22_563, 3_745)
    assert [city.flows(by=by)["moves"].sum() for by in ("ap", "zone")] == [22_563, 3_745]
    assert (len(stats), stats["people"].sum(), stats["visits"].sum()) == (689, 2_809, 3_624)
    assert ("Bldg4AP33", 21, 24, 747.88) in values(
        stats.round(2), "ap", "people", "visits", "mean_duration_s"
    )
    assert (len(flows), flows["moves"].sum()) == (1_505, 1_907)
    assert city.graph(*HOUR)["Bldg45AP32"]["Bldg45AP29"] == {"weight": 8, "people": 4}
    assert values(city.top_routes(*HOUR), "route", "score")[0] == (TOP, 16)


def test_the_default_privacy(kth_path):
    city = Workspace(kth_path)
    assert (~city.stats(*HOUR)["suppressed"]).sum() == 218
    assert len(city.flows(*HOUR)) == 6
    assert city.flows(HOUR[0], "2014-01-02 12:15").empty


def test_the_command_line(run, kth_files, tmp_path):
    logs, table = sorted(kth_files.glob("2014-*.csv")), kth_files / "access_points.csv"
    done = run("import", tmp_path, *logs, "--access-points", table)
    assert "30,847 visits and 22,563 moves" in done.err

    hour = tmp_path, "--from", HOUR[0], "--to", HOUR[1], "--min-people", 1
    stats = {row["ap"]: row for row in run("stats", *hour).rows}
    assert len(stats) == 689
    assert float(stats["Bldg4AP33"]["mean_duration_s"]) == pytest.approx(747.875)
    assert "\nBldg45AP32,Bldg45AP29,8,4," in run("flows", *hour).out
    assert run("routes", *hour).out.splitlines()[1].startswith(f"1,16,{' > '.join(TOP)},")
    by_zone = run("flows", tmp_path, "--by", "zone", "--min-people", 1).rows
    assert sum(int(row["moves"]) for row in by_zone) == 3_745


def test_the_papers_raw_counts(run, kth_path, tmp_path):
    copy = shutil.copytree(kth_path, tmp_path / "copy")
    assert "30,847 visits and 27,026 moves" in run("import", copy, "--bounce", "0").err
