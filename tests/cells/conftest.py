import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

from urmove.cells import Replay, read_log


def walked(path, start="2003-03-03 08:00"):
    """A log from words like "H:480 a b W": a cell, and the minutes in it if not 1."""
    time, rows = datetime.fromisoformat(start), []
    for word in path.split():
        cell, _, minutes = word.partition(":")
        rows.append((time, cell))
        time += timedelta(minutes=float(minutes or 1))
    return pd.DataFrame(rows, columns=["time", "cell"])


@pytest.fixture(scope="session")
def walk():
    return walked


@pytest.fixture
def play():
    return lambda path, bases=None, **options: Replay(
        read_log(walked(path), bases=bases), **options
    )


@pytest.fixture(scope="session")
def wandering():
    """Trips among the bases A to D, with missed cells, flips and lost service."""
    chance, words, here = random.Random(1), [], "A"
    for _ in range(120):
        there = chance.choice("ABCD".replace(here, ""))
        way = [f"{min(here, there)}{max(here, there)}{step}" for step in range(5)]
        words += [f"{here}:{chance.randint(20, 400)}", f"{here}0"]
        for cell in way if here < there else way[::-1]:
            words += chance.choices([[cell], [], [cell, "x", cell], ["0"]], [70, 15, 14, 1])[0]
        here = there
    return walked(" ".join(words))
