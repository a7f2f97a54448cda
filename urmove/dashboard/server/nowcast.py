"""Forecasts renewed with each minute of new data, and scored as the truth comes in."""

import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.clock import MINUTE_US, instant_us, local_time
from urmove.common.tasks import in_background
from urmove.errors import UrmoveError
from urmove.forecast.actual import Actual
from urmove.forecast.backtest import choose_models, just_connected
from urmove.forecast.habits.kept_fits import drop_fits_unless_viewed
from urmove.forecast.model import MINUTES
from urmove.forecast.scores import brier_scores
from urmove.store.places import Places
from urmove.workspace import Workspace, stored_state

_KEPT_FORECASTS = 60
_MOST_CHANCES = 500_000  # of one forecast by one model


@dataclass
class _Made:
    at_us: int
    places: Places
    users: Ints
    chances: dict[str, Floats]  # by model; dropped once all the truth is in
    brier: dict[str, Floats] = field(default_factory=dict)  # for each minute that has passed


class Nowcast:
    """The newest forecast of a workspace, and the scores of the recent ones.

    Attributes:
        renewed: The minute of the newest forecast, and the data as it then was.
    """

    def __init__(self, city: Workspace) -> None:
        self.renewed: tuple[datetime, Workspace] | None = None
        self._city = city
        self._made: deque[_Made] = deque(maxlen=_KEPT_FORECASTS)
        self._renewing = threading.Lock()
        self._rests_until_s = 0.0

    def renew_in_background(self) -> None:
        """Starts one renewal, unless one is under way or has only just ended."""
        if time.monotonic() >= self._rests_until_s and self._renewing.acquire(blocking=False):
            in_background(self._renew_and_release)

    def renew(self) -> None:
        """Does nothing until the data reaches a new minute."""
        city = self._city.pinned()
        snapshot, newest_us = stored_state(city), instant_us(city.newest, city.timezone)
        at_us, places = newest_us - newest_us % MINUTE_US, city.places()
        if self._made and self._made[-1].at_us == at_us:
            return
        for made in [made for made in self._made if made.chances and made.at_us < at_us]:
            self._score(made, city, at_us)
        models = {name: model(snapshot, "ap", at_us) for name, model in choose_models(None).items()}
        connected = models["stay"].connected
        rows = just_connected(connected, at_us)[: max(_MOST_CHANCES // (MINUTES * len(places)), 5)]
        chances = {name: model.for_people(rows) for name, model in models.items() if len(rows)}
        self._made.append(_Made(at_us, places, connected.user[rows], chances))
        self.renewed = local_time(at_us, city.timezone), city

    def scores(self) -> pd.DataFrame:
        """For each recent forecast and model: `at`, the `minutes` known, its `people`, `brier`."""
        privacy, zone = self._city.privacy, self._city.timezone
        rows = [
            (local_time(made.at_us, zone), model, len(brier), len(made.users), brier.mean())
            for made in self._made.copy()
            for model, brier in made.brier.items()
        ]
        table = pd.DataFrame(rows, columns=["at", "model", "minutes", "people", "brier"])
        return table[~privacy.too_few(table["people"].to_numpy())].reset_index(drop=True)

    def _score(self, made: _Made, city: Workspace, now_us: int) -> None:
        minutes = min((now_us - made.at_us) // MINUTE_US, MINUTES)
        if made.places is city.places():  # or a new access point has changed the states
            truth = Actual(stored_state(city), "ap", made.at_us).states_of(made.users)
            made.brier = {
                model: brier_scores(chances, truth).mean(axis=0)[:minutes]
                for model, chances in made.chances.items()
            }
        if minutes == MINUTES:
            made.chances = {}

    def _renew_and_release(self) -> None:
        began_s = time.monotonic()
        try:
            with suppress(UrmoveError):  # The files changed meanwhile. The next try has new ones.
                self.renew()
            if self.renewed:
                drop_fits_unless_viewed(stored_state(self.renewed[1]))
        finally:
            # It rests for as long as it worked, so that the pages get their turn.
            ended_s = time.monotonic()
            self._rests_until_s = ended_s + (ended_s - began_s)
            self._renewing.release()
