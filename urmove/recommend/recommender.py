"""The real recommender of a workspace: it serves connected users, and learns from feedback."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from itsdangerous import BadData, SignatureExpired, URLSafeTimedSerializer

from urmove.common.arrays import UNKNOWN, Ints
from urmove.common.caches import Memory
from urmove.common.clock import MINUTE_US, Moment, instant_us, local_time
from urmove.common.ids import pseudonyms
from urmove.errors import UrmoveError
from urmove.mobility.filters import GENDER_NAMES
from urmove.recommend.context import Context, Profile, Told
from urmove.recommend.feedback_store import FEEDBACK_WITHIN_S, FeedbackStore
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.ranking import Choice, new_learner, rank
from urmove.recommend.services import Services
from urmove.recommend.situation import Situation
from urmove.store.manifest import read_key
from urmove.store.visits import LANGUAGES, Visits
from urmove.workspace import Workspace, stored_state

MOST_RECOMMENDATIONS = 20
_SETTLED_US = 3 * MINUTE_US  # at one place for this long, a user is static
_NOTHING_TOLD, _USUAL = Told(), Settings()


class NotConnectedError(UrmoveError):
    pass


@dataclass(frozen=True)
class Recommendation:
    id: str  # for `feedback`
    service: str  # the service's own id
    name: str
    category: str
    lon: float
    lat: float
    distance_m: float
    reason: str
    expected: float
    bonus: float
    penalty: float


class Knowledge:
    """The services, and the learner as the notebook leaves it."""

    def __init__(self, city: Workspace, settings: Settings = _USUAL) -> None:
        self.services = services = Services.of(city)
        learnt, shown = FeedbackStore(city.path).read()
        ours = set(services.ids)
        # A service that has closed down still teaches its category.
        gone = [each for each in learnt if each.service not in ours]
        ids = [*services.ids, *(each.service for each in gone)]
        self.code = {id_: code for code, id_ in enumerate(ids)}
        categories = [*services.categories, *(each.category for each in gone)]
        self.learner: Learner = new_learner(categories, settings)
        self.learner.shown[:] = [shown.get(id_, 0) for id_ in ids]
        if learnt:
            taught, _, grams, rewarded = zip(*learnt, strict=True)
            codes = np.array([self.code[id_] for id_ in taught])
            self.learner.restore(codes, np.array(grams), np.array(rewarded))


class Recommender:
    """Threads may share it. `at` is by default the newest moment in the log."""

    def __init__(self, city: Workspace, settings: Settings = _USUAL) -> None:
        self._city, self._settings, self._lock = city, settings, threading.Lock()
        self._notebook = FeedbackStore(city.path)
        self._known: Memory[Knowledge] = Memory(1)
        self._situations: Memory[Situation] = Memory(2)

    def context(self, user: str, at: Moment | None = None, told: Told = _NOTHING_TOLD) -> Context:
        """Of a connected user, by their id in the log."""
        (context,) = self.contexts(pseudonyms(pa.array([str(user)]), self._key), at, told)
        if context is None:
            when, _ = self._city.limits(at or self._city.newest)
            raise NotConnectedError(f"That user is not connected at {when:%Y-%m-%d %H:%M:%S}.")
        return context

    def contexts(self, users: Ints, at: Moment | None, told: Told) -> list[Context | None]:
        """By pseudonym; None for those who are not connected."""
        city = self._city.pinned()
        at_us = instant_us(at or city.newest, city.timezone)
        connected = stored_state(city).level("ap").visits(at_us, at_us + 1)
        minute = local_time(at_us - at_us % MINUTE_US, city.timezone)
        situation = self._situations.get(
            (minute.isoformat(), city.places()), lambda: Situation(city, minute)
        )
        return [
            None if row < 0 else _context(situation, connected[row : row + 1], at_us, told)
            for row in pd.Index(connected.user).get_indexer(users).tolist()
        ]

    def recommend(self, context: Context, k: int = 5) -> list[Recommendation]:
        """Best first. They count as shown, so the penalty on repeats grows."""
        return self.recommend_each([context], k)[0]

    def recommend_each(self, contexts: Sequence[Context], k: int) -> list[list[Recommendation]]:
        check_count(k)
        with self._lock:
            known, chosen = self.knowledge(), []
            for context in contexts:
                chosen.append(rank(known.learner, known.services, context, k))
                known.learner.shown[[choice.service for choice in chosen[-1]]] += 1
            self._notebook.note_shown(known.services.ids[c.service] for cs in chosen for c in cs)
        return [[self._offer(known.services, choice) for choice in choices] for choices in chosen]

    def feedback(self, id: str, reward: float) -> bool:
        """Teach it that a recommendation was taken (1) or not (0). Only the first answer counts."""
        if not isinstance(reward, int | float) or not 0 <= reward <= 1:
            raise UrmoveError("The reward is a number from 0 to 1.")
        try:
            nonce, service, category, features = self._signer.loads(str(id), FEEDBACK_WITHIN_S)
        except SignatureExpired:
            raise UrmoveError("That recommendation is over a week old.") from None
        except BadData:
            raise UrmoveError("That is not the id of a recommendation made here.") from None
        with self._lock:
            known, features = self.knowledge(), np.array(features)
            is_new = self._notebook.note_feedback(nonce, service, category, features, reward)
            if is_new and service in known.code:
                known.learner.learn(known.code[service], features, reward)
        return is_new

    def knowledge(self) -> Knowledge:
        tables = self._city.manifest.tables
        source = tables.get("services") or tables.get("streets/venues")
        return self._known.get(source, lambda: Knowledge(self._city, self._settings))

    def _offer(self, services: Services, choice: Choice) -> Recommendation:
        code = choice.service
        service, category = services.ids[code], services.categories[code]
        # The id carries what feedback needs, so nothing about the person is kept meanwhile.
        ticket = [secrets.token_urlsafe(9), service, category, choice.features.tolist()]
        lon, lat = services.lon_lat[code].tolist()
        return Recommendation(
            self._signer.dumps(ticket),
            service,
            services.names[code],
            category,
            lon,
            lat,
            round(choice.distance_m),
            choice.reason,
            *(round(part, 4) for part in (choice.expected, choice.bonus, choice.penalty)),
        )

    @cached_property
    def _key(self) -> bytes:
        return read_key(self._city.path)

    @cached_property
    def _signer(self) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self._key, salt="recommendation")


def check_count(k: object) -> None:
    if not isinstance(k, int) or not 1 <= k <= MOST_RECOMMENDATIONS:
        raise UrmoveError(f"Ask for 1 to {MOST_RECOMMENDATIONS} recommendations.")


def profile_of(visits: Visits, row: int = 0) -> Profile:
    age, gender, language = (int(of[row]) for of in (visits.age, visits.gender, visits.language))
    return Profile(
        None if age == UNKNOWN else age,
        None if gender == UNKNOWN else list(GENDER_NAMES)[gender],
        None if language == UNKNOWN else LANGUAGES[language].as_py(),
    )


def _context(situation: Situation, visit: Visits, at_us: int, told: Told) -> Context:
    is_settled = at_us - visit.start_us[0] >= _SETTLED_US
    place = int(visit.place[0])
    return situation.context(place, "static" if is_settled else "mobile", profile_of(visit), told)
