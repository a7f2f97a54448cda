"""Get people from one access point to another, on foot or by tram."""

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.demo.places import Places
from urmove.demo.trams import Trams, running
from urmove.demo.visits import Visits, join
from urmove.demo.walks import Walks
from urmove.streets import Streets

_USUAL_SPEED_M_S = 1.35


class City:
    """The places and the ways between them."""

    def __init__(self, streets: Streets, rng: np.random.Generator) -> None:
        self.places = Places()
        self.walks = Walks(streets, self.places)
        self._trams = Trams(self.places, self.walks.length_m / _USUAL_SPEED_M_S, rng)

    def travel(
        self,
        who: Ints,
        origin: Ints,
        destination: Ints,
        leave_s: Floats,
        *,
        speed_m_s: Floats,
        tram_liking: Floats,
    ) -> tuple[Visits, Floats]:
        """The visits made on the way, and when each traveller arrives."""
        trams = self._trams
        trip = (origin, destination)
        walk_s = self.walks.length_m[trip] / speed_m_s
        rides = running(leave_s) & (trams.journey_s[trip] < tram_liking * walk_s)
        board, alight = trams.board[trip], trams.alight[trip][rides]

        first_goal = np.where(rides, board, destination)
        walked, time_s = self.walks.walk(who, origin, first_goal, leave_s, speed_m_s)
        ridden, off_s = trams.ride(who[rides], board[rides], alight, time_s[rides])
        walked_on, time_s[rides] = self.walks.walk(
            who[rides], alight, destination[rides], off_s, speed_m_s[rides]
        )
        return join([walked, ridden, walked_on]), time_s
