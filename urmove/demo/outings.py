"""Play out one kind's plan. An outing is one party's day in town; all of them advance together."""

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.demo.kinds import ANYWHERE_M, Kind, Stop
from urmove.demo.people import People
from urmove.demo.travel import City
from urmove.demo.visits import DAY_S, HOUR_S, MINUTE_S, Visits, join

CROWD_PULL = 6.0  # how much more a place draws the crowd that likes it than it draws others
STAY_SIGMA = 0.5  # of a stay's logarithm
STAY_CAP = 2.8  # times the median, so that nobody's day runs into their next
DOOR_S = (25.0, 70.0)


def play_outings(
    kind: Kind, people: People, city: City, days: int, rng: np.random.Generator
) -> Visits:
    """The visits of each party, over `days` days from a Monday."""
    return _Outings(kind, people, city, days, rng).play()


def _days_in_town(kind: Kind, days: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The party and the day of each outing."""
    day = np.arange(-1, days)  # the evening before fills the first night
    comes = rng.random((kind.parties, len(day))) < np.take(kind.weekly, day % 7)
    if kind.days_in_town:
        arrival = rng.permutation(kind.parties) % (days + kind.days_in_town) - kind.days_in_town
        since_arrival = day - arrival[:, None]
        comes &= (since_arrival >= 0) & (since_arrival < kind.days_in_town)
    party, column = np.nonzero(comes)
    return party, day[column]


class _Outings:
    """Where each outing has got to, and the visits so far. `rows` are the outings concerned."""

    def __init__(
        self, kind: Kind, people: People, city: City, days: int, rng: np.random.Generator
    ) -> None:
        self.kind = kind
        self.city = city
        self.rng = rng
        self.party, day = _days_in_town(kind, days, rng)
        self.midnight_s = day * DAY_S
        self.speed_m_s = kind.speed_m_s * rng.lognormal(0, 0.1, kind.parties)[self.party]
        self.tram_liking = kind.tram_liking * rng.lognormal(0, 0.2, kind.parties)[self.party]
        crowd = city.places.crowd
        self.crowds = people.crowds().reindex(columns=crowd.columns, fill_value=0).to_numpy(float)

        self.ap: Ints = np.zeros(len(day), dtype=np.int64)
        usual_h = rng.choice(kind.start_h, kind.parties)[self.party]
        self.time_s: Floats = self._give_or_take_s(kind.spread_min)
        self.time_s += self.midnight_s + usual_h * HOUR_S
        self.visits: list[Visits] = []

    def play(self) -> Visits:
        everyone = np.arange(len(self.party))
        places = self.city.places
        arrival = Stop(self.kind.gateway, self.kind.gateway_min, reach_m=ANYWHERE_M, habit=1)
        gateway = self._choose(everyone, arrival)
        self.ap = gateway.copy()
        self.time_s = places.next_service_s(gateway, self.time_s)
        self._stay(everyone, self._leave_s(everyone, arrival))

        first_stop = gateway
        for number, stop in enumerate(self.kind.plan):
            rows = everyone[self.rng.random(len(everyone)) < stop.chance]
            self._go(rows, first_stop[rows] if stop.again else self._choose(rows, stop))
            self._stay(rows, self._leave_s(rows, stop), online=stop.online)
            if number == 0:
                first_stop = self.ap.copy()

        self._go(everyone, gateway)
        self._stay(everyone, places.next_service_s(gateway, self._leave_s(everyone, arrival)))
        visits = join(self.visits)
        return visits._replace(who=self.party[visits.who])

    def _give_or_take_s(self, spread_min: float) -> Floats:
        """Draw a time offset for each outing: mostly the party's habit, and a little chance."""
        own = self.rng.normal(0, 0.95, self.kind.parties)[self.party]
        deviations: Floats = own + self.rng.normal(0, 0.3, len(own))
        return deviations * spread_min * MINUTE_S

    def _choose(self, rows: Ints, stop: Stop) -> Ints:
        """Pick places by their pull, their distance and the party's taste."""
        places = self.city.places
        party = self.party[rows]
        options = np.flatnonzero(places.pull[stop.use])
        distance_m = self.city.walks.length_m[:, options]
        appeal = places.pull[stop.use][options] * np.exp(-distance_m / stop.reach_m)
        liked_by = places.crowd.to_numpy(float)[options].T
        taste = CROWD_PULL ** (self.crowds @ liked_by - liked_by.any(axis=0) / 2)
        running_total = (appeal[self.ap[rows]] * taste[party]).cumsum(axis=1)
        # Out of habit, a party reuses its own random number. So from the same place, it always
        # picks the same favourite.
        usual = self.rng.random(self.kind.parties)[party]
        die = np.where(self.rng.random(len(rows)) < stop.habit, usual, self.rng.random(len(rows)))
        picked: Ints = (running_total > die[:, None] * running_total[:, -1:]).argmax(axis=1)
        return options[picked]

    def _go(self, rows: Ints, destination: Ints) -> None:
        visits, self.time_s[rows] = self.city.travel(
            rows,
            self.ap[rows],
            destination,
            self.time_s[rows],
            speed_m_s=self.speed_m_s[rows],
            tram_liking=self.tram_liking[rows],
        )
        self.ap[rows] = destination
        self.visits.append(visits)

    def _leave_s(self, rows: Ints, stop: Stop) -> Floats:
        now_s = self.time_s[rows]
        stay_s = stop.stay_min * MINUTE_S
        if not stop.until_h:
            stretch: Floats = self.rng.lognormal(0, STAY_SIGMA, len(rows)).clip(max=STAY_CAP)
            return now_s + stay_s * stretch
        own_midnight_s = (self.midnight_s + self._give_or_take_s(stop.spread_min))[rows]
        ends_s = own_midnight_s[:, None] + np.array(stop.until_h) * HOUR_S
        earliest_s = now_s + stay_s
        next_end_s = np.where(ends_s >= earliest_s[:, None], ends_s, np.inf).min(axis=1)
        return np.where(np.isfinite(next_end_s), next_end_s, earliest_s)

    def _stay(self, rows: Ints, leave_s: Floats, *, online: bool = True) -> None:
        ap = self.ap[rows]
        now_s = self.time_s[rows]
        if online:
            self.visits.append(Visits(rows, ap, now_s, leave_s))
        else:
            door_s = self.rng.uniform(*DOOR_S, len(rows))
            self.visits.append(Visits(rows, ap, now_s, now_s + door_s))
            self.visits.append(Visits(rows, ap, leave_s - door_s, leave_s))
        self.time_s[rows] = leave_s
