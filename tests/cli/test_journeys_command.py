import pandas as pd
from tiny_districts import DISTRICTS, EAST, WEST
from tiny_logs import ACCESS_POINTS, at


def test_trips_between_kept_districts_with_a_round_trip_on_the_diagonal(load, run, tmp_path):
    rows = [("ann", "A", "C", 10), ("ann", "C", "C", 11), ("ann", "B", "C", 12)]
    trips = pd.DataFrame(
        {"user": user, "origin": origin, "destination": destination}
        | {"start": at(f"{hour}:00"), "end": at(f"{hour}:20")}
        for user, origin, destination, hour in rows
    )
    path = load(trips, access_points=ACCESS_POINTS).path
    DISTRICTS.to_file(tmp_path / "districts.geojson")

    def journeys(*options):
        return [
            tuple(row.values()) for row in run("journeys", path, "--min-people", 1, *options).rows
        ]

    assert ("C", "C", "1", "1") in journeys()
    assert "no districts" in run("journeys", path, "--by", "districts").err
    listed = run("districts", path, tmp_path / "districts.geojson").rows
    assert listed[0] == {"name": EAST, "places": "2"}
    expected = [(EAST, WEST, "2", "1"), (WEST, WEST, "1", "1")]
    assert journeys("--by", "districts") == expected
    assert journeys("--areas", tmp_path / "districts.geojson") == expected
    assert journeys("--by", "districts", "--from", at("11:10"), "--to", at("12:10")) == expected[1:]

    assert run("districts", path, tmp_path / "districts.geojson", "--remove").status == 1
    assert run("districts", path, "--remove").status == 0
    assert run("districts", path).rows == []
