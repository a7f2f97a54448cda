import shutil
from pathlib import Path

import pandas as pd
import pytest
import shapely
from tiny_districts import DISTRICTS, EAST, WEST
from tiny_logs import ACCESS_POINTS, at, log, people, values, walk

import urmove
from urmove import UrmoveError, Workspace


def test_districts_outlast_imports_and_undo_until_they_are_replaced_or_removed(build):
    city = build(*walk("ann", "AC"), access_points=ACCESS_POINTS)
    urmove.set_districts(city.path, DISTRICTS.to_crs(2154))
    urmove.import_logs(city.path, log(*walk("bob", "BD")), quiet=True)
    assert values(city.journeys(by="districts"), "origin", "destination") == [
        (EAST, "(outside)"),
        (EAST, WEST),
    ]
    urmove.undo(city.path)
    listed = Workspace(city.path).districts()
    assert values(listed, "name", "places") == [(EAST, 2), (WEST, 1), ("Far", 0)]

    before = city.version
    with pytest.raises(UrmoveError, match="No access point lies inside"):
        urmove.set_districts(city.path, DISTRICTS[2:])
    with pytest.raises(UrmoveError, match="Rename"):
        urmove.set_districts(city.path, DISTRICTS.assign(name="(other)"))
    assert city.version == before

    urmove.set_districts(city.path, DISTRICTS.assign(name="One"))
    assert city.grouping("districts").frame["places"].tolist() == [3, 1]
    urmove.set_districts(city.path, None)
    assert city.districts().empty
    with pytest.raises(UrmoveError, match="no districts"):
        city.journeys(by="districts")


def test_districts_outlast_the_upgrade_of_format_1(tmp_path):
    old = Path(__file__).parents[1] / "workspaces" / "format-1"
    city = Workspace(shutil.copytree(old, tmp_path / "old"))
    urmove.set_districts(city.path, shapely.box(-179, -80, 179, 80))
    urmove.import_logs(city.path, [], quiet=True)
    assert city.manifest.format == 2 and city.districts()["name"].tolist() == ["Area 1"]


def test_people_count_once_in_a_district_and_only_then_are_withheld(build):
    lines = [*walk(people(3), "AB"), *walk(people(3, "q"), "BC")]
    city = build(*lines, min_people=5, access_points=ACCESS_POINTS)
    urmove.set_districts(city.path, DISTRICTS)
    counted = city.people_by_district()
    assert values(counted, "name", "people") == [(EAST, 6), (WEST, None)]
    assert counted.attrs["withheld_rows"] == 1
    # Nobody is in the west yet. In published figures that looks the same as a few.
    early = at("10:00"), at("10:01")
    assert values(city.people_by_district(*early), "people") == [(6,), (0,)]
    published = city.published().people_by_district(*early)
    assert pd.isna(published["people"][1]) and published.attrs["withheld_rows"] == 0


def test_counters_are_summed_and_no_data_is_not_zero(load):
    rows = [("A", "10:00", 3), ("B", "10:00", 4), ("C", "10:00", 1), ("A", "11:00", 2)]
    counts = pd.DataFrame(rows, columns=["ap", "start", "count"])
    city = load(counts.assign(start=counts["start"].map(at)), access_points=ACCESS_POINTS)
    urmove.set_districts(city.path, DISTRICTS)
    first, second = (
        values(city.people_by_district(at(start), at(end)), "people", "coverage")
        for start, end in [("10:00", "11:00"), ("11:00", "12:00")]
    )
    assert first == [(7, 1), (1, 1)]
    assert second == [(2, 0.5), (None, 0)]
