"""Forecasts made at past moments, each from what was known then, against what happened."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints, blocks
from urmove.common.clock import DAY_US, MINUTE_US, local_time
from urmove.common.progress import OnProgress
from urmove.common.tasks import Workers, one_blas_thread
from urmove.errors import UrmoveError
from urmove.forecast.actual import Actual
from urmove.forecast.custom_model import Forecaster, as_model
from urmove.forecast.model import MINUTES, Model
from urmove.forecast.models import MODELS, find_model
from urmove.forecast.scores import Scores
from urmove.forecast.verdict import verdict
from urmove.privacy import WITHHELD, Groups, Privacy, Users
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

HEADLINE_MINUTES = [1, 5, 10, 15]
_MOST_MOMENTS = 720
_MOST_ARRIVALS = 30_000
_MOST_CROWDS = 1_500_000  # Each forecast has one for each place.
_TASK_MOMENTS = 8
_PEOPLE_AT_ONCE = 128
_NAME_THEM = 'Name them, as in models={"mine": function}.'


@dataclass(frozen=True)
class Backtest:
    """How well each model's forecasts matched what then happened.

    The people scored are those whose visit began less than 60 s before a forecast.
    docs/forecasts.md defines each score.

    Attributes:
        first: When the first forecast was made.
        last: When the last one was made.
        every_minutes: The time between forecasts.
        scores: For each `model` and `minute` ahead: `cases`, `brier`, `top_1`, `top_3`, `movers`,
            `movers_top_1`, `movers_top_3`, `crowd_error`, `large_crowds` and `interval_holds`.
            People are scored by `for_user`. `from_ap_brier`, `from_ap_top_1`, `from_ap_top_3` and
            `from_ap_movers_top_1` score `from_ap` on the same people, and are NaN for a model of
            your own.
        calibration: For each `model` and band of chances: the mean chance `stated`, the share that
            `came_true`, and their `count`.
        places: For each `model` and place: `ap`, `name`, `brier`, `crowd_error` and `people`.

    Example:
        >>> backtest = urmove.Workspace("angers").backtest(models=["markov"], every_minutes=97)
    """

    first: datetime
    last: datetime
    every_minutes: int
    scores: pd.DataFrame
    calibration: pd.DataFrame
    places: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Sum up each model's scores in one row.

        Returns:
            A table indexed by `model`. `cases`, `brier`, `top_1`, `top_3` and `movers_top_1` cover
            minutes 1, 5, 10 and 15 together, and so do the same scores with `from_ap_` before their
            names. `crowd_error` and `interval_holds` are those of minute 15.

        Example:
            >>> backtest.summary()["brier"]
        """
        scores = self.scores[self.scores["minute"].isin(HEADLINE_MINUTES)].set_index("model")

        def pooled(share: str) -> pd.Series:
            total = scores["movers" if "movers" in share else "cases"]
            part = (scores[share] * total).groupby("model").sum(min_count=1)
            return part / total.groupby("model").sum()

        shares = ["brier", "top_1", "top_3", "movers_top_1"]
        summary = scores[["cases"]].groupby("model", sort=False).sum()
        summary = summary.assign(**{share: pooled(share) for share in shares})
        summary = summary.join(
            scores[scores["minute"] == MINUTES][["crowd_error", "interval_holds"]]
        )
        return summary.assign(**{f"from_ap_{name}": pooled(f"from_ap_{name}") for name in shares})

    def verdict(self) -> str:
        """Name the model with the best Brier score, for `from_ap` and for `for_user`.

        Returns:
            One sentence, with the winner's score and the runner-up's.

        Example:
            >>> print(backtest.verdict())
        """
        return verdict(self.summary())


Choice = str | Forecaster | type[Model]
Models = Sequence[Choice] | Mapping[str, Choice]


def choose_models(models: Models | None) -> dict[str, type[Model]]:
    if models is None:
        return {name: model for name, model in MODELS.items() if not model.is_replay}
    if not isinstance(models, Mapping):
        listed = [models] if isinstance(models, str) or callable(models) else models
        models = {_name(each): each for each in listed}
        if any(models[_name(each)] != each for each in listed):
            raise UrmoveError(f"Two of the models have one name. {_NAME_THEM}")
    chosen = {name: _model(name, choice) for name, choice in models.items()}
    for name, model in chosen.items():
        if MODELS.get(name, model) is not model:
            raise UrmoveError(f"{name!r} is the name of a model of urmove's. {_NAME_THEM}")
        if model.is_replay:
            raise UrmoveError(f"{name} replays what happened, so it is not scored as a forecast.")
    return chosen | {"stay": MODELS["stay"]}


def _name(choice: Choice) -> str:
    named = getattr(choice, "func", choice)  # of a partial
    return choice if isinstance(choice, str) else getattr(named, "__name__", type(named).__name__)


def _model(name: str, choice: Choice) -> type[Model]:
    if isinstance(choice, str):
        return find_model(choice)
    return (
        choice
        if isinstance(choice, type) and issubclass(choice, Model)
        else as_model(name, cast(Forecaster, choice))
    )


def choose_moments(
    snapshot: Snapshot, by: str, from_us: int | None, to_us: int | None, every_minutes: int | None
) -> range:
    totals = snapshot.manifest.totals
    level = snapshot.level(by)
    if to_us is None or to_us > totals.last_us:
        to_us = _end_of_evidence_us(snapshot, from_us)
    from_us = max(to_us - DAY_US if from_us is None else from_us, totals.first_us)
    from_us += -from_us % MINUTE_US
    if from_us >= to_us:
        first, last = (local_time(t, snapshot.zone) for t in (totals.first_us, totals.last_us))
        raise UrmoveError(
            f"There is nothing to score then. The data runs from {first:%Y-%m-%d %H:%M} to "
            f"{last:%Y-%m-%d %H:%M}."
        )
    if every_minutes is None:
        arrivals = len(level.visits(from_us, to_us))
        moments = min(_MOST_MOMENTS, _MOST_CROWDS / len(level.places))
        least = max((to_us - from_us) / MINUTE_US / moments, arrivals / _MOST_ARRIVALS)
        every_minutes = math.ceil(least)
        # A step that shares a factor with 60 would keep in step with timetables and time slots.
        while math.gcd(every_minutes, 60) > 1:
            every_minutes += 1
    if not isinstance(every_minutes, int) or every_minutes < 1:
        raise UrmoveError(f"Forecasts are a whole number of minutes apart, not {every_minutes!r}.")
    return range(from_us, to_us, every_minutes * MINUTE_US)


def just_connected(connected: Visits, at_us: int) -> Ints:
    """The rows of the people who are scored."""
    return np.flatnonzero(connected.start_us > at_us - MINUTE_US)


class _Scored(NamedTuple):
    scores: dict[str, Scores]
    origins: Ints
    users: Ints


@one_blas_thread
def _score(
    snapshot: Snapshot, by: str, models: Mapping[str, type[Model]], moments_us: range
) -> _Scored:
    places = len(snapshot.level(by).places)
    scores = {name: Scores(places) for name in models}
    origins, users = [], []
    for at_us in moments_us:
        actual = Actual(snapshot, by, at_us)
        fresh = just_connected(actual.connected, at_us)
        origins.append(actual.connected.place[fresh])
        users.append(actual.connected.user[fresh])
        truth = actual.states_of(users[-1])
        crowd = actual.crowd().people
        for name, model in models.items():
            made = model(snapshot, by, at_us)
            scores[name].add_crowd(made.crowd(), crowd)
            for part in blocks(len(fresh), _PEOPLE_AT_ONCE):
                scores[name].add_people(made.stated(fresh[part]), origins[-1][part], truth[part])
    return _Scored(scores, np.concatenate(origins), np.concatenate(users))


def run_backtest(
    snapshot: Snapshot,
    by: str,
    moments_us: range,
    models: Mapping[str, type[Model]],
    privacy: Privacy,
    progress: OnProgress | None,
    workers: Workers,
) -> Backtest:
    places = snapshot.level(by).places
    scores = {name: Scores(len(places)) for name in models}
    tasks = [moments_us[at : at + _TASK_MOMENTS] for at in range(0, len(moments_us), _TASK_MOMENTS)]
    origins, users = [], []
    if progress:
        progress("Scoring forecasts", 0)
    for part in workers.map(partial(_score, snapshot, by, models), tasks):
        origins.append(part.origins)
        users.append(part.users)
        for name in models:
            scores[name].add(part.scores[name])
        if progress:
            progress("Scoring forecasts", len(users) / len(tasks))

    privacy = privacy.about("backtest", places.noun, moments_us)
    scored = Users.of(np.concatenate(users))
    at_places = privacy.groups(np.concatenate(origins), scored, places.keys)
    everyone = privacy.everyone(scored[at_places.counted()])
    if not everyone.people()[0] > 0:
        who = "Too few people" if privacy.withholds else "Nobody"
        raise UrmoveError(
            f"{who} had just connected at the moments tried, "
            "so there is nothing to show. Try a longer period."
        )

    def by_place(model: Scores) -> pd.DataFrame:
        table = places.frame[["ap", "name"]].join(_shown(model.by_place(), at_places))
        return at_places.listed(table.assign(people=at_places.people())).astype({"people": int})

    def calibration(model: Scores) -> pd.DataFrame:
        table = model.calibration()
        # One person gives a chance for each minute, so a band this small may be a few people's.
        is_small = privacy.blurs & privacy.too_few(table["count"].to_numpy() / MINUTES)
        return _shown(table[~is_small], everyone)

    def each(table: Callable[[Scores], pd.DataFrame]) -> pd.DataFrame:
        tables = pd.concat({name: table(scores[name]) for name in models}, names=["model"])
        return tables.reset_index("model").reset_index(drop=True)

    shown_places = each(by_place)
    shown_places.attrs[WITHHELD] = at_places.withheld
    first, last = (local_time(moments_us[end], snapshot.zone) for end in (0, -1))
    every_minutes = moments_us.step // MINUTE_US
    by_minute = each(lambda model: _shown(model.by_minute(), everyone))
    return Backtest(first, last, every_minutes, by_minute, each(calibration), shown_places)


def _shown(scores: pd.DataFrame, groups: Groups) -> pd.DataFrame:
    """Pass each count and each mean in a table of scores through the privacy rule."""
    shown = scores.copy()
    for name in scores.columns.drop("minute", errors="ignore"):
        values = scores[name].to_numpy()
        if pd.api.types.is_integer_dtype(values):
            shown[name] = groups.count(values).astype(int)
        else:
            shown[name] = groups.figure(values, effect=0.5, step=0.001).clip(0)
    return shown


def _end_of_evidence_us(snapshot: Snapshot, from_us: int | None) -> int:
    """Find the time after which the log cannot say what followed a forecast.

    Past the last arrival everyone seems to leave, but only because the log ends.
    """
    totals = snapshot.manifest.totals
    level = snapshot.level("ap")
    last_day_us = pd.Timestamp(max(totals.visits_by_utc_day)).value // 1000
    last_arrival_us = int(level.visits(last_day_us, last_day_us + DAY_US).start_us[-1])
    known_us = last_arrival_us - MINUTES * MINUTE_US + 1
    since_us = max(from_us or 0, known_us - DAY_US)
    has_earlier = (level.visits(since_us, known_us).start_us >= since_us).any()
    # If nobody arrived before that, the log's last minutes are all that there is to score.
    return known_us if has_earlier else totals.last_us
