"""Trips and counts that are fed through the API give what their import gives."""

import threading

from test_trips_and_counts_against_brute_force import (
    TABLE,
    assert_trips,
    cells,
    expected_cells,
    imported,
    random_counts,
    random_trips,
)
from werkzeug.serving import make_server

from urmove.dashboard.server.access import Tokens
from urmove.dashboard.server.app import create_app
from urmove.pipeline.feeding import feed
from urmove.sources.logs import LogOptions


def test_fed_trips_and_counts_equal_an_import(tmp_path):
    city = imported(tmp_path / "city", access_points=TABLE)
    trips, counts = random_trips(5), random_counts(5, 60).query("time > '2024-04'")
    server = make_server("127.0.0.1", 0, create_app(city, Tokens("secret")).server)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        for rows in (counts, trips):
            rows.to_csv(log := tmp_path / "log.csv", index=False)
            _, report = feed(
                [log],
                f"127.0.0.1:{server.port}",
                "secret",
                speed=0,
                since=None,
                options=LogOptions(),
                progress=lambda *_: None,
            )
            assert not report.warnings
    finally:
        server.shutdown()
    assert_trips(city, trips)
    assert cells(city) == expected_cells([counts], 60)
