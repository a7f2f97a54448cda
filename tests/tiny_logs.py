"""Logs in a line or two, and results as plain values."""

from pathlib import Path

import pandas as pd

INPUTS = Path(__file__).parent / "inputs"
DAY = "2015-10-17"
ACCESS_POINTS = pd.DataFrame(
    [
        ("A", "Square", 47.470, -0.550, "North"),
        ("B", "Theatre", 47.471, -0.552, "North"),
        ("C", "Library", 47.472, -0.554, "South"),
        ("D", "Station", 47.473, -0.556, None),
    ],
    columns=["ap", "name", "lat", "lon", "zone"],
)


def at(time):
    """'10:05' is on DAY, and '16T10:05' on the 16th of that month."""
    return f"{DAY[:8]}{time}" if "T" in time else f"{DAY}T{time}"


def log(*lines):
    """From lines like "ann,bob A 10:00 10:05 gender=F". The end and the profile are optional."""
    rows = []
    for line in lines:
        users, ap, *rest = line.split()
        times = dict(zip(["start", "end"], [at(w) for w in rest if "=" not in w], strict=False))
        profile = dict(word.split("=") for word in rest if "=" in word)
        rows += [{"user": user, "ap": ap, **times, **profile} for user in users.split(",")]
    return pd.DataFrame(rows)


def people(count, name="p"):
    return ",".join(f"{name}{number}" for number in range(count))


def walk(users, stops):
    """Lines for two minutes at each stop, from 10:00."""
    return [f"{users} {ap} 10:{2 * i:02} 10:{2 * i + 2:02}" for i, ap in enumerate(stops)]


def values(table, *columns):
    """Rows as tuples, with None for what is missing."""
    cells = table[list(columns)].astype(object)
    return list(cells.where(cells.notna(), None).itertuples(index=False, name=None))


def everything(city):
    """All that follows from a workspace's rows, to compare with another's."""
    windows = [city.window(by=by) for by in ("ap", "zone")]
    tables = [table for w in windows for table in (w.stats(), w.flows(), w.top_routes(50))]
    return city.period, [values(table, *table.columns) for table in tables]
