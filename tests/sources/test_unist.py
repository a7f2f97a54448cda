"""One phone among the sensors of the UNIST campus, with its GPS trace (Juhyeon Park)."""

import numpy as np
import pandas as pd
import pytest
from tiny_logs import values

from urmove.workspace import stored_state


@pytest.fixture
def files(kth_files):
    return {
        name: pd.read_csv(kth_files.parent / "unist" / f"{name}.csv")
        for name in ("sightings", "sensors", "nearest")
    }


def test_the_phone_is_mostly_at_the_nearest_sensor_and_seldom_jumps(load, files):
    level = stored_state(load(files["sightings"], access_points=files["sensors"])).level("ap")
    visits, nearest = level.visits(0, 2**62), files["nearest"]["nearest"].to_numpy()
    times_us = pd.to_datetime(files["nearest"]["timestamp"]).dt.as_unit("us").astype(int)
    placed = level.places.labels[
        visits.place[np.searchsorted(visits.start_us, times_us, "right") - 1]
    ]
    assert (placed == nearest).mean() >= 0.77
    assert (placed[1:] != placed[:-1]).sum() <= 1.5 * (nearest[1:] != nearest[:-1]).sum()


@pytest.mark.parametrize("unused", [[], ["rssi"]], ids=["with signals", "without"])
def test_reversing_the_sensors_names_changes_no_count(load, files, unused):
    sightings, sensors = files["sightings"].drop(columns=unused), files["sensors"]
    names = sorted(sensors["sensor_name"])
    reverse = dict(zip(names, reversed(names), strict=True))
    one, other = (
        load(sightings.replace(renamed), access_points=sensors.replace(renamed)).stats()
        for renamed in ({}, reverse)
    )
    counts = "lat", "visits", "mean_duration_s"
    assert values(one.sort_values("lat"), *counts) == values(other.sort_values("lat"), *counts)
