"""The real recommender of a workspace: it serves connected users, and learns from feedback."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from cachetools import TTLCache
from itsdangerous import BadData, SignatureExpired, URLSafeTimedSerializer

from urmove.common.arrays import UNKNOWN, Ints
from urmove.common.caches import Memory
from urmove.common.clock import MINUTE_US, Moment, instant_us, local_time
from urmove.common.ids import pseudonyms
from urmove.errors import UrmoveError
from urmove.mobility.filters import GENDER_NAMES
from urmove.recommend.context import Context, Profile, State, Told
from urmove.recommend.feedback_store import FEEDBACK_WITHIN_S, FeedbackStore
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.ranking import Choice, new_learner, rank
from urmove.recommend.repeats import Shown
from urmove.recommend.services import Services
from urmove.recommend.situation import Situation
from urmove.store.manifest import read_key
from urmove.store.visits import LANGUAGES, Visits
from urmove.workspace import Workspace, stored_state

MOST_RECOMMENDATIONS = 20
_SETTLED_US = 3 * MINUTE_US  # at one place for this long, a user is static
_MOST_USERS_FOLLOWED = 50_000
_REPEATS_WITHIN_S = 24 * 3600  # since a user's last list
_NOTHING_TOLD = Told()
_USUAL = Settings()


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
    """The services, and a learner restored from the stored feedback."""

    def __init__(self, city: Workspace, settings: Settings = _USUAL) -> None:
        self.services = services = Services.of(city)
        learnt = FeedbackStore(city.path).read()
        ours = set(services.ids)
        # A service that has closed down still teaches its category.
        gone = [each for each in learnt if each.service not in ours]
        ids = [*services.ids, *(each.service for each in gone)]
        self.code = {id_: code for code, id_ in enumerate(ids)}
        categories = [*services.categories, *(each.category for each in gone)]
        self.learner: Learner = new_learner(categories, settings)
        # What each user has been shown tells where they were, so it is never written to the disk.
        self.shown: TTLCache[int | None, Shown] = TTLCache(_MOST_USERS_FOLLOWED, _REPEATS_WITHIN_S)
        if learnt:
            taught, _, grams, rewarded = zip(*learnt, strict=True)
            codes = np.array([self.code[id_] for id_ in taught])
            self.learner.restore(codes, np.array(grams), np.array(rewarded))


class Recommender:
    """Ranks nearby services for connected users, and learns from what they take.

    The context is that of Gutowski et al. (2017), section 3, and the ranking is LinUCB (Li, Chu,
    Langford and Schapire, 2010). What it learns is kept in the workspace. Threads may share it. See
    docs/recommending.md.

    Args:
        city: A workspace with a street extract or a table of services.
        settings: The `alpha`, `ridge` and `penalty` of the ranking, as a
            `urmove.recommend.learner.Settings`.

    Example:
        >>> recommender = urmove.Recommender(urmove.Workspace("angers"))
        >>> context = recommender.context("0a:1b:2c:3d:4e:5f")
    """

    def __init__(self, city: Workspace, settings: Settings = _USUAL) -> None:
        self._city = city
        self._settings = settings
        self._lock = threading.Lock()
        self._notebook = FeedbackStore(city.path)
        self._known: Memory[Knowledge] = Memory(1)
        self._situations: Memory[Situation] = Memory(2)

    def context(self, user: str, at: Moment | None = None, told: Told = _NOTHING_TOLD) -> Context:
        """Describe a connected user's situation, for `recommend`.

        Args:
            user: Their id, as in the log.
            at: The moment; by default, the newest in the log.
            told: Their activity, their device and the weather, if you know them.

        Returns:
            A `Context`, with `state`, `profile`, `environment`, `forecast`, `moving_on`, `activity`
            and `device`.

        Raises:
            UrmoveError: If the user is not connected at that moment.

        Example:
            >>> recommender.context("0a:1b:2c:3d:4e:5f", told=urmove.Told(weather="rain"))
        """
        (context,) = self.contexts(pseudonyms(pa.array([str(user)]), self._key), at, told)
        if context is None:
            when, _ = self._city.limits(at or self._city.newest)
            raise NotConnectedError(f"That user is not connected at {when:%Y-%m-%d %H:%M:%S}.")
        return context

    def contexts(self, users: Ints, at: Moment | None, told: Told) -> list[Context | None]:
        """Describe the situations of several users at once, given their pseudonyms.

        Args:
            users: An array of pseudonyms, such as the `user` column of `Known.visits`.
            at: The moment, or None for the newest in the log.
            told: What you know of all of them.

        Returns:
            A `Context` for each user, or None for one who is not connected.

        Example:
            >>> import numpy as np
            >>> recommender.contexts(np.array([1234], np.uint64), None, urmove.Told())
            [None]
        """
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
        """Rank the open services near a person, or near where they are heading.

        The services returned count as shown to this user, so their penalty on repeats grows for
        that user alone.

        Args:
            context: The person's situation, from `context`.
            k: The most services to return, up to 20.

        Returns:
            Recommendations, best first. Each has an `id` for `feedback`; the `service`'s own id,
            `name`, `category`, `lon` and `lat`; `distance_m` and a `reason`; and the parts of its
            score: `expected`, `bonus` and `penalty`.

        Example:
            >>> [offer.name for offer in recommender.recommend(context, k=3)]
        """
        return self.recommend_each([context], k)[0]

    def recommend_each(self, contexts: Sequence[Context], k: int) -> list[list[Recommendation]]:
        """Do as `recommend` does for several people.

        Args:
            contexts: Each person's situation.
            k: The most services to return for each, up to 20.

        Returns:
            A list of recommendations for each context.

        Example:
            >>> recommender.recommend_each([context], k=3)
        """
        check_count(k)
        with self._lock:
            known = self.knowledge()
            chosen = []
            for context in contexts:
                shown = known.shown.get(context.user) or Shown()
                chosen.append(rank(known.learner, known.services, context, k, shown))
                if context.user is not None:
                    shown.add(choice.service for choice in chosen[-1])
                    known.shown[context.user] = shown
        return [[self._offer(known.services, choice) for choice in choices] for choices in chosen]

    def feedback(self, id: str, reward: float) -> bool:
        """Learn whether a recommendation was taken. Only the first answer to each counts.

        Args:
            id: The `id` of a recommendation made in the last week.
            reward: From 0 (not taken) to 1 (taken).

        Returns:
            True if it learnt from this answer, and False if there had already been one.

        Example:
            >>> best, *others = recommender.recommend(context)
            >>> recommender.feedback(best.id, 1)
            True
        """
        if not isinstance(reward, int | float) or not 0 <= reward <= 1:
            raise UrmoveError("The reward is a number from 0 to 1.")
        try:
            nonce, service, category, features = self._signer.loads(str(id), FEEDBACK_WITHIN_S)
        except SignatureExpired:
            raise UrmoveError("That recommendation is over a week old.") from None
        except BadData:
            raise UrmoveError("That is not the id of a recommendation made here.") from None
        with self._lock:
            known = self.knowledge()
            features = np.array(features)
            is_new = self._notebook.note_feedback(nonce, service, category, features, reward)
            if is_new and service in known.code:
                known.learner.learn(known.code[service], features, reward)
        return is_new

    def knowledge(self) -> Knowledge:
        """Load the services and what has been learnt of them, again if the services have changed.

        Returns:
            The `services`, the `learner`, and `code`, which gives a service's position by its id.

        Example:
            >>> recommender.knowledge().services.names
        """
        tables = self._city.manifest.tables
        source = tables.get("services") or tables.get("streets/venues")
        return self._known.get(source, lambda: Knowledge(self._city, self._settings))

    def _offer(self, services: Services, choice: Choice) -> Recommendation:
        code = choice.service
        service = services.ids[code]
        category = services.categories[code]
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
    state: State = "static" if is_settled else "mobile"
    context = situation.context(place, state, profile_of(visit), told)
    return replace(context, user=int(visit.user[0]))
