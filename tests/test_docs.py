"""The manual's examples run, on made-up files with the names that it uses."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

import urmove
from urmove.cli import main
from urmove.common.bundled import DATA
from urmove.streets import read_streets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a server or a cluster, which other tests start. Here only their arguments are checked.
ELSEWHERE = {"serve", "feed", "--scheduler"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("manual"), np.random.default_rng(0)
    aps = pd.DataFrame({"ap": ["a406", "b", "c"], "lat": [60.17, 60.171, 60.169], "lon": 24.944})
    aps.to_csv(folder / "access_points.csv", index=False)
    aps.assign(name=aps["ap"], category="cafe").to_csv(folder / "services.csv", index=False)
    users = [*"stuvwxyz", "0a:1b:2c:3d:4e:5f", "id as in the log"]
    times = pd.date_range("2015-09-30 22:00", "2015-10-03 21:00", freq="14min")
    log = pd.MultiIndex.from_product([times, users], names=["start", "user"]).to_frame(index=False)
    log["ap"] = random.choice(aps["ap"], len(log))
    for name in ("log", "october", "november"):
        log.to_csv(folder / f"{name}.csv", index=False)
    cells = pd.DataFrame({"time": times, "cell": np.resize([1, 1, 2, 3, 4, 4, 3, 2], len(times))})
    cells.to_csv(folder / "cells.csv", index=False)
    (folder / "districts.geojson").write_text(shapely.to_geojson(shapely.box(24, 60, 25, 61)))
    (folder / "bases.csv").write_text("cell\n1\n4\n")
    (folder / "descriptions.txt").write_text("0;1\n1;0\n")
    (folder / "predictions.txt").write_text("0;0;1\n0;1;0\n1;0;0\n1;1;1\n")
    (folder / "classes.txt").write_text("0;a;x\n1;b;y\n")
    (folder / "works.geojson").write_text(
        '{"type": "LineString", "coordinates": [[24.9435, 60.1705], [24.9445, 60.1705]]}'
    )
    shutil.copy(DATA / "helsinki.osm.pbf", folder / "angers.osm.pbf")
    shutil.copytree(DATA, folder / "data", ignore=shutil.ignore_patterns("*.pbf"))
    streets = read_streets(DATA / "helsinki.osm.pbf", None)
    urmove.import_logs(folder / "angers", log, access_points=aps, osm=streets, quiet=True)
    urmove.set_districts(folder / "angers", folder / "districts.geojson")
    urmove.cells.add(folder / "angers", cells, name="phone")
    return folder


@pytest.fixture
def at_home(files, demo_path, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "home"))
    monkeypatch.setenv("URMOVE_CACHE", str(demo_path.parent))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda p: p.stem
)
def test_examples(page, at_home, monkeypatch, capsys):
    to_save = r"Save this as `(.*?)`:\n\n```csv\n(.*?)```"
    for name, content in re.findall(to_save, page.read_text(encoding="utf-8"), re.S):
        Path(name).write_text(content, encoding="utf-8")
    commands = re.findall(
        r"(?m)^(?:\w+=\w+ )?(?:urmove|scripts/start) (\w.*)", "".join(blocks(page, "sh"))
    )
    for arguments in (shlex.split(command, comments=True) for command in commands):
        monkeypatch.setattr(
            sys, "argv", ["urmove", *arguments, *["--help"] * bool(ELSEWHERE & {*arguments})]
        )
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code, arguments
    printed = "".join(capsys.readouterr())
    for promised in blocks(page, "output"):
        assert promised in printed
    exec("\n".join(blocks(page, "python")), {})


def test_links_and_pictures_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    anchor
                )


def test_the_example_of_own_models(at_home, capsys):
    runpy.run_path(ROOT / "examples" / "own_models.py", run_name="__main__")
    printed = {line[:9].strip(): line.split() for line in capsys.readouterr().out.splitlines()}
    assert float(printed["habits"][2]) < float(printed["drifting"][2]) < float(printed["stay"][2])
    assert 0 < float(printed["last cell"][3]) < float(printed["blend"][2])
