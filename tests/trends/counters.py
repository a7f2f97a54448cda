"""Simulated counters on a line, 200 m apart but for the first two."""

import numpy as np
import pandas as pd

NAMES = list("ABCDEFGH")
PLACES = pd.DataFrame(
    {"ap": NAMES, "lat": 47.47, "lon": -0.55 + np.array([0, 0.3, 1, 2, 3, 4, 5, 6]) * 0.00266}
)


def hourly(first="2015-01-05", days=140, seed=0):
    """A column for each counter. They share a daily rhythm, a weekly one, and the weather."""
    random = np.random.default_rng(seed)
    time = pd.date_range(first, periods=24 * days, freq="h")
    rhythm = (1.1 - np.cos(time.hour / 24 * 2 * np.pi)) * np.where(time.day_of_week < 5, 1, 0.6)
    weather = np.repeat(np.exp(random.normal(0, 0.1, days)), 24)
    own = np.repeat(np.exp(random.normal(0, 0.04, (days, len(NAMES)))), 24, axis=0)
    mean = np.outer(rhythm * weather, 40 + 10 * np.arange(len(NAMES))) * own
    return pd.DataFrame(random.poisson(mean), time.rename("time"), NAMES).astype(float)


def imported(load, counts, **options):
    options = {"access_points": PLACES, "timezone": "UTC", "force": True} | options
    return load(counts.round().reset_index(), **options)
