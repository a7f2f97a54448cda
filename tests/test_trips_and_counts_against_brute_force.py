"""Random trips and counts, against plain Python: imported, live, fed, undone and forgotten."""

import os
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from counter_tables import cells_of

import urmove

ZONES = {"A": "north", "B": "north", "C": "south", "D": "south", "E": "east"}
TABLE = pd.DataFrame(
    {
        "ap": [*ZONES],
        "zone": [*ZONES.values()],
        "lat": 47.47,
        "lon": [-0.55, -0.54, -0.53, -0.52, -0.51],
    }
)
DAWN = datetime(2024, 3, 14, 22)
SPRING, AUTUMN = "2024-03-31", "2024-10-27"  # when the clocks change in Paris


def imported(folder, *logs, **options):
    return urmove.import_logs(folder, logs, min_people=1, quiet=True, **options)


def random_trips(seed, count=150):
    """Some overlap, repeat, take no time, take days, or end where they began."""
    chance, trips = random.Random(seed), []
    for _ in range(count):
        start = DAWN + timedelta(minutes=chance.randrange(0, 600, 5))
        end = start + timedelta(minutes=chance.choice([0, 5, 10, 40, 3000]))
        trips.append((f"u{chance.randrange(12)}", *chance.choices([*ZONES], k=2), start, end))
    trips += chance.sample(trips, 10)
    return pd.DataFrame(trips, columns=["user", "origin", "destination", "start", "end"])


def assert_trips(city, trips):
    rows = [tuple(row) for row in trips.itertuples(index=False)]
    rows = {*rows} if "user" in trips else [(number, *row) for number, row in enumerate(rows)]
    for by, place in [("ap", str), ("zone", ZONES.get)]:
        for first, hours in [(0, 100), (1, 1), (3, 4)]:
            since, until = (DAWN + timedelta(hours=h) for h in (first, first + hours))
            seen, moved = defaultdict(list), defaultdict(list)
            for user, origin, destination, start, end in rows:
                for at, time in [(origin, start), (destination, end)]:
                    if since <= time < until:
                        seen[place(at)].append(user)
                if since <= end < until and place(origin) != place(destination):
                    moved[place(origin), place(destination)].append(user)
            window = city.window(since, until, by=by)
            stats = {row.ap: (row.visits, row.people) for row in window.stats().itertuples()}
            assert stats == {at: (len(users), len({*users})) for at, users in seen.items()}
            flows = window.flows().itertuples()
            assert {(row.origin, row.destination): (row.moves, row.people) for row in flows} == {
                pair: (len(users), len({*users})) for pair, users in moved.items()
            }
    moves = sum(origin != destination for _, origin, destination, *_ in rows)
    assert (city.manifest.totals.moves, city.manifest.totals.visits) == (moves, 2 * len(rows))
    assert city.flows()["moves"].sum() == moves


@pytest.mark.parametrize("has_users", [True, False])
def test_trips_imported_added_and_undone(has_users, tmp_path):
    trips, more = (random_trips(*of).iloc[:, 1 - has_users :] for of in [(1,), (2, 12)])
    more = more.assign(end=more["end"] + timedelta(seconds=1))
    city = imported(tmp_path, trips, access_points=TABLE)
    assert_trips(city, trips)
    assert_trips(imported(tmp_path, more), pd.concat([trips, more]))
    urmove.undo(tmp_path)
    assert_trips(city, trips)
    urmove.forget(tmp_path, before=(cut := DAWN + timedelta(hours=2)))
    assert_trips(city, trips[trips["start"] >= cut])


def test_live_trips_equal_an_import(tmp_path):
    trips, city = random_trips(3), imported(tmp_path, access_points=TABLE)
    intake = urmove.Intake(city)
    for first in range(0, len(trips), 20):
        assert intake.add(trips[first : first + 20].to_csv(index=False).encode()).accepted == 20
    assert_trips(city, trips)


def random_counts(seed, minutes):
    """On the wall clock, with gaps. The skipped hour is written, and the repeated one twice."""
    chance, rows = random.Random(seed), []
    for day in (SPRING, AUTUMN, "2024-10-28"):
        for hour in sorted([*range(24), *[2] * (day == AUTUMN)]):
            for minute in range(0, 60, minutes):
                rows += [
                    (ap, f"{day} {hour:02}:{minute:02}", chance.choice([-1, 0, *range(1, 12)]))
                    for ap in "AB"
                ]
    return pd.DataFrame(rows, columns=["counter", "time", "count"])


def expected_cells(files, minutes):
    standing = {}
    for counts in files:
        turns = Counter()
        for ap, time, count in counts.itertuples(index=False):
            turns[ap, time] += 1
            if count >= 0:
                standing[ap, time, turns[ap, time]] = count
    hours, days = defaultdict(lambda: [0, 0]), defaultdict(lambda: [0, 0])
    for (ap, time, turn), count in standing.items():
        day, hour = time[:10], int(time[11:13])
        cell = hours[ap, day, 24 if turn == 2 else 3 if (day, hour) == (SPRING, 2) else hour]
        cell[:] = cell[0] + count, min(cell[1] + minutes / 60, 1)
    for (ap, day, slot), (total, coverage) in hours.items():
        days[ap, day, 0][0] += total
        days[ap, day, 0][1] += coverage * (slot < 24) / (23 if day == SPRING else 24)
    return [
        {key: pytest.approx(cell, abs=1e-4) for key, cell in of.items()} for of in (hours, days)
    ]


def cells(city):
    return [{k: list(v) for k, v in cells_of(city, unit).items()} for unit in ("hours", "days")]


@pytest.mark.parametrize("minutes", [60, 15])
def test_counts_imported_replaced_undone_and_forgotten(minutes, tmp_path):
    first, later = random_counts(1, minutes), random_counts(2, minutes)[-60:]
    city = imported(tmp_path, first, timezone="UTC")
    imported(tmp_path, access_points=TABLE, timezone="Europe/Paris")
    assert cells(city) == expected_cells([first], minutes)
    assert cells(imported(tmp_path, later)) == expected_cells([first, later], minutes)
    urmove.undo(tmp_path)
    assert cells(city) == expected_cells([first], minutes)
    urmove.forget(tmp_path, before=AUTUMN)
    assert cells(city) == expected_cells([first[first["time"] >= AUTUMN]], minutes)
    urmove.undo(tmp_path, 1)
    assert (city.manifest.counters, city.manifest.names("counters/")) == (None, [])


def test_live_counts_equal_an_import_and_leave_the_log_alone(tmp_path):
    trips, counts = random_trips(4), random_counts(3, 15)[-24:]
    city = imported(tmp_path, trips, access_points=TABLE)
    visits = {name: file for name, file in city.manifest.tables.items() if "/visits/" in name}
    for first in range(0, len(counts), 2):
        urmove.Intake(city).add(counts[first : first + 2].to_csv(index=False).encode())
    assert cells(city) == expected_cells([counts], 15)
    assert visits.items() <= city.manifest.tables.items()


@pytest.mark.skipif(not os.environ.get("URMOVE_REAL_DATA"), reason="needs the real data")
def test_the_real_sets_give_their_published_figures(tmp_path):
    data = Path(os.environ["URMOVE_REAL_DATA"])
    bikes = imported(tmp_path / "bikes", data / "mibici")
    march = bikes.window("2015-03-01", "2015-04-01").flows()
    assert (bikes.manifest.totals.moves, march["moves"].sum(), len(march)) == (192791, 32783, 5407)
    assert march.iloc[0][["origin", "destination", "moves", "people"]].tolist() == [
        "51",
        "65",
        90,
        30,
    ]
    walks = imported(tmp_path / "walks", data / "auckland")
    assert cells_of(walks, "days")["45 Queen Street", "2024-03-05", 0] == (14150, 1)
