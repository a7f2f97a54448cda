"""Small random logs in which the definitions' edges are common."""

import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd
from brute_force import DAY, Row
from hypothesis import strategies as st

import urmove

TIMEZONE = "Europe/Paris"
# As text, 06 < 10 < 6 < B < a. The table lacks "6" and gives "B" no zone.
APS = ["06", "10", "6", "B", "a", "c"]
ZONES = {"06": "west", "10": "west", "a": "east", "c": "Hill", "B": None}
TABLE = pd.DataFrame({"ap": list(ZONES), "zone": list(ZONES.values()), "lat": 47.47, "lon": -0.55})

POSITIONS = dict.fromkeys(ZONES, (-0.55, 47.47))

_NEW_YEAR = int(datetime(2016, 1, 1, tzinfo=UTC).timestamp())
# Just before midnight in Paris, and just before midnight in UTC, where the stored days are cut.
_BEGINNINGS = [_NEW_YEAR - 3600 - 120, _NEW_YEAR - 120, _NEW_YEAR - 900]
_LENGTHS = [60, 30, 120, 59, 1, 0, 300, 900, None, None, -5]
_GAPS = [0, 0, 0, 0, 1, 29, 30, 60, 899, 900, 901, -1, -30, "tie"]
_LONG = [DAY - 1, DAY, DAY + 1, 3 * DAY]


@st.composite
def logs(draw):
    """People follow a few shared itineraries, so that some flows and routes are not rare."""
    random = draw(st.randoms(use_true_random=True))  # seeded by hypothesis, and evenly spread
    users = [f"user{number}" for number in range(draw(st.integers(3, 9)))]
    rows = []
    for _ in range(draw(st.integers(2, 4))):
        steps = _itinerary(random, draw(st.integers(3, 12)))
        beginning = random.choice(_BEGINNINGS) + random.choice([0, 0, 4000, -DAY])
        for user in random.sample(users, random.randint(1, len(users))):
            shift = beginning + random.choice([0, 0, 1, 60])
            rows += [
                Row(user, ap, shift + start, None if length is None else shift + start + length)
                for ap, start, length in steps
                if random.random() < 0.9
            ]
    rows = [row._replace(**_profile(random)) for row in rows]
    # An import is refused if most of its rows are bad.
    bad = [row for row in rows if row.end is not None and row.end < row.start]
    rows = [row for row in rows if row not in bad[2:]]
    rows += [Row(user, "a", _NEW_YEAR - 2 * 3600) for user in users[:2]]
    random.shuffle(rows)
    return rows


def _itinerary(random, count):
    steps, time = [], 0
    for _ in range(count):
        again = [ap for ap, _, _ in steps[-2:]]
        ap = random.choice(again if again and random.random() < 0.4 else APS)
        length = random.choice(_LONG if random.random() < 0.08 else _LENGTHS)
        steps.append((ap, time, length))
        gap = random.choice(_GAPS)
        time += 0 if gap == "tie" else min(900 if length is None else length, DAY) + gap
    return steps


def _profile(random):
    choices = {
        "age": [0, 9, 10, 34, 89, 90, 100],
        "birth_year": [1986, 1996, 2006],
        "gender": ["F", "F", "M", "M", "other"],
        "language": ["fr", "fr", "en", "de"],
    }
    return {role: random.choice(of) for role, of in choices.items() if random.random() < 0.12}


def windows(rows, random, count=3):
    """All time, and windows whose edges fall on or next to those of rows."""
    edges = sorted({t + d for row in rows for t in (row.start, row.end) if t for d in (0, 0, 1)})
    chosen = [tuple(sorted(random.sample(edges, 2))) for _ in range(count)]
    return [(edges[0] - 1, edges[-1] + DAY), *chosen]


def moment(seconds):
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, ZoneInfo(TIMEZONE)).strftime("%Y-%m-%d %H:%M:%S")


def frame(rows):
    written = [
        r._replace(start=moment(r.start), end=moment(r.end), updated=moment(r.updated))
        for r in rows
    ]
    table = pd.DataFrame(written)
    return table.drop(columns=[name for name in ("signal", "updated") if table[name].isna().all()])


def add(folder, rows, **options):
    options = {"access_points": TABLE, "min_people": 1, "quiet": True} | options
    return urmove.import_logs(folder, frame(rows) if isinstance(rows, list) else rows, **options)


@contextmanager
def imported(rows, **options):
    with tempfile.TemporaryDirectory() as folder:
        yield add(folder, rows, **options)
