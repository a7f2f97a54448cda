"""The city at one minute: the crowd at each place, and where people go from there."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd

from urmove.forecast.result import ELSEWHERE, OFFLINE
from urmove.recommend.context import Context, Environment, Heading, Place, Profile, State, Told
from urmove.workspace import Workspace

_MOST_HEADINGS = 3
_LEAST_CHANCE = 0.05
# Chances are rounded, as their last bits depend on the pseudonyms' order and a learner would
# amplify the difference.
_DECIMALS = 9


class Situation:
    """The city at one minute, under the privacy rule, since people are shown reasons from it."""

    def __init__(self, city: Workspace, at: datetime) -> None:
        self.at = at
        self.places = city.places()
        self._forecast = city.forecast(at, "markov")  # the paper's λ, and quick to renew
        lately = city.window(pd.Timestamp(at) - timedelta(minutes=15), at).stats()
        self._lately = lately.set_index("ap")[["people", "main_language"]]
        self._unlisted = city.privacy.unlisted_count
        self._around = cache(self._look_around)

    def context(self, place: int, state: State, profile: Profile, told: Told) -> Context:
        crowd, language, headings, moving_on = self._around(place)
        environment = Environment(self._place(place), self.at, told.weather, crowd, language)
        return Context(state, profile, environment, headings, moving_on, told.activity, told.device)

    def _look_around(self, place: int) -> tuple[int | None, str | None, tuple[Heading, ...], float]:
        ap = self.places.labels[place]
        people, language = (
            self._lately.loc[ap] if ap in self._lately.index else (self._unlisted, None)
        )
        connected = self._forecast.from_ap(ap).fillna(0).mean().drop(OFFLINE)
        away = connected.drop(ap)
        chances = (away / (away.sum() or np.nan)).drop(ELSEWHERE, errors="ignore").round(_DECIMALS)
        likeliest = chances[chances >= _LEAST_CHANCE].nlargest(_MOST_HEADINGS)
        codes = self.places.labels.get_indexer(likeliest.index)
        return (
            None if pd.isna(people) else int(people),
            None if pd.isna(language) else language,
            tuple(map(Heading, map(self._place, codes), likeliest.tolist(), strict=True)),
            round(float(away.sum() / (connected.sum() or 1)), _DECIMALS),
        )

    def _place(self, code: int) -> Place:
        places = self.places
        return Place(places.labels[code], places.names[code], *places.lon_lat[code].tolist())
