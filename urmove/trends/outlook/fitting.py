"""One LightGBM model for all places, fitted at the start of each month and kept on disk."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
lazy from lightgbm import Booster

from urmove.common.arrays import Floats, Ints, ratio, scramble
from urmove.common.caches import Memory, cache_folder
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.trends.outlook.features import HOURS, Cases, Past
from urmove.trends.outlook.history import Source, places_with_data, read_past
from urmove.trends.series import Series

FEWEST_DAYS = 35
_VERSION = 1  # Raise it when the features or the settings change, to retire the fits on disk.
_MOST_CELLS = 1_200_000  # of history, in place-hours
_MOST_DAYS, _DAYS_WITH_MANY_PLACES = 1400, 120
_CASES = 150_000
_HALF_LIFE_DAYS = 700
_SHARE_FOR_TOMORROW = 0.6
_HELD_OUT_ONE_IN = 10
_TREES = 400
_SETTINGS = {
    "objective": "huber",  # With so small an alpha it is nearly the absolute error, and faster.
    "alpha": 0.04,
    "learning_rate": 0.5,
    "num_leaves": 48,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    # On a busy machine, two threads spin while they wait for each other, and are slower than one.
    "num_threads": 1,
    "verbose": -1,
}
_SIZE_LIMITS = np.array([0.5, 2, 6, 20, 60, 200, 600])  # Intervals differ with the count expected.
_FEWEST_MISSES = 50
_MOST_FILES = 64

_fits: Memory[Fit | None] = Memory(16)


class UnfittedError(UrmoveError):
    """The model has yet to be fitted, and the caller cannot wait for that."""

    def __init__(self, fit_name: str) -> None:
        super().__init__("The outlook is still learning from the days before it.")
        self.fit_name = fit_name


@dataclass(frozen=True)
class Fit:
    booster: Booster
    misses: Floats  # the 10% and 90% points of the scaled misses, by `_kind_of_case`

    def predict(self, past: Past, cases: Cases) -> tuple[Floats, Floats, Floats]:
        """Give the expected counts, and the low and high ends of their 80% intervals."""
        expected = _expected(self.booster, *past.describe(cases))
        low, high = self.misses[_kind_of_case(expected, cases)].T * _miss_scale(expected)
        return expected, expected + low, expected + high


def fit_for(source: Source, made: int, places: int) -> Fit | None:
    """Give the fit for a morning, or None if the days before it are too few to learn from."""
    month_began = int(
        np.datetime64(made, "D").astype("datetime64[M]").astype("datetime64[D]").astype(int)
    )
    week_began = made - (made + 3) % 7
    for day in dict.fromkeys([month_began, week_began]):
        key = "outlook", source.by, source.of, source.privacy, day
        fit: Fit | None = source.snapshot.facts.get(key, partial(_fit_at, source, day, places))
        if fit:
            return fit
    return None


def _fit_at(source: Source, day: int, places: int) -> Fit | None:
    days_back = int(np.clip(_MOST_CELLS // (HOURS * places), _DAYS_WITH_MANY_PLACES, _MOST_DAYS))
    try:
        series = source.before(day, days_back)
    except UrmoveError:  # There is no data before that day.
        return None
    if len(series.days) < FEWEST_DAYS:
        return None
    codes = places_with_data(series)
    most = _MOST_CELLS // (HOURS * len(series.days))
    codes = codes[np.argsort(scramble(series.places.keys[codes]))[:most]]
    past = read_past(series, codes, day)
    facts = repr((_VERSION, day, series.calendar.region)).encode()
    name = hashlib.blake2b(facts + past.counts.tobytes(), digest_size=16).hexdigest()
    path = cache_folder() / "outlook" / f"{name}.json"

    def learnt() -> Fit | None:
        if not source.may_fit:
            raise UnfittedError(name)
        return _written(path, _learn(past, series, source.progress))

    return _fits.get(path, lambda: _read(path) or learnt())


def _learn(past: Past, series: Series, progress: OnProgress | None) -> Fit | None:
    cases, favour = _sample(past)
    features, guess = past.describe(cases)
    truth = past.counts[cases.place, cases.day, cases.hour]
    is_known = np.isfinite(guess)
    is_held_out = past.days[cases.day] % _HELD_OUT_ONE_IN == 0
    taught, tried = is_known & ~is_held_out, is_known & is_held_out
    if tried.sum() < _FEWEST_MISSES:
        return None
    lightgbm = _lightgbm()
    # The error is in people, so each case weighs what a whole share of its guess is.
    weight = (guess + 1) / favour
    examples = lightgbm.Dataset(
        features[taught],
        ((truth - guess) / (guess + 1))[taught],
        weight=weight[taught] / weight[taught].mean(),
    )
    trees = int(np.clip(len(series.days), _TREES // 4, _TREES))
    reports = [lambda step: progress("Learning", step.iteration / trees)] if progress else []
    booster = lightgbm.train(_SETTINGS, examples, trees, callbacks=reports)
    expected = _expected(booster, features[tried], guess[tried])
    misses = (truth[tried] - expected) / _miss_scale(expected)
    kind = _kind_of_case(expected, cases.pick(tried))
    of_kinds = (misses[kind == each] for each in range(2 * (len(_SIZE_LIMITS) + 1)))
    ends = [
        np.quantile(own if len(own) >= _FEWEST_MISSES else misses, [0.1, 0.9]) for own in of_kinds
    ]
    return Fit(booster, np.array(ends))


def _sample(past: Past) -> tuple[Cases, Floats]:
    """Draw hours to learn from, the busy and the recent more often. Also give how much more."""
    random = np.random.default_rng(0)
    is_known = np.isfinite(past.counts)
    mean = ratio(np.nansum(past.counts, axis=1), is_known.sum(axis=1))
    favour = (np.nan_to_num(mean) + 1) ** 0.8
    age_days = np.arange(len(past.days))[::-1, np.newaxis]
    chance = is_known * favour[:, np.newaxis] * 0.5 ** (age_days / _HALF_LIFE_DAYS)
    chance[:, :14] = 0  # These have too few days before them.
    chance = (chance * _CASES / max(chance.sum(), 1)).clip(max=1)
    place, day, hour = np.nonzero(random.random(chance.shape) < chance)
    is_later = random.random(len(day)) > _SHARE_FOR_TOMORROW
    cases = Cases(place, day, hour, day - is_later * random.integers(1, 8, len(day)))
    return cases, chance[place, day, hour] / 0.5 ** (age_days[day, 0] / _HALF_LIFE_DAYS)


def _expected(booster: Booster, features: Floats, guess: Floats) -> Floats:
    correction = np.asarray(booster.predict(features, num_threads=1))
    return np.asarray((guess + (guess + 1) * correction).clip(0))


def _miss_scale(expected: Floats) -> Floats:
    return np.asarray((expected + 1) ** 0.75)


def _kind_of_case(expected: Floats, cases: Cases) -> Ints:
    size = np.searchsorted(_SIZE_LIMITS, np.nan_to_num(expected))
    return np.asarray(2 * size + (cases.day > cases.made))


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise UrmoveError(
            "The outlook needs OpenMP, which LightGBM could not load. Install libomp with Homebrew "
            "on macOS, or libgomp1 on Linux."
        ) from error
    return lightgbm


def _read(path: Path) -> Fit | None:
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads(path.read_bytes())
        return Fit(_lightgbm().Booster(model_str=stored["trees"]), np.array(stored["misses"]))
    return None


def _written(path: Path, fit: Fit | None) -> Fit | None:
    """It is only a cache, so a disk that refuses it costs no more than another fit."""
    if fit:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stored = {"trees": fit.booster.model_to_string(), "misses": fit.misses.tolist()}
            path.write_text(json.dumps(stored))
            for old in sorted(path.parent.glob("*.json"), key=lambda file: file.stat().st_mtime)[
                :-_MOST_FILES
            ]:
                old.unlink()
    return fit
