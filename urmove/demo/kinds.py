"""The kinds of people in the demo city, and how each spends a day. Only data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Stop:
    """One item on a day's plan."""

    use: str  # what the place must offer, from the `uses` column
    stay_min: float  # the median stay, or the shortest if `until_h` is given
    chance: float = 1.0
    reach_m: float = 400.0  # a place this much further away has 1/e of the pull
    habit: float = 0.6  # the chance of choosing as one usually does
    until_h: tuple[float, ...] = ()  # stay until the next of these hours,
    spread_min: float = 0.0  # give or take
    online: bool = True  # if not, the phone is seen only at the door
    again: bool = False  # go back to the day's first stop


@dataclass(frozen=True)
class Kind:
    """People who share a plan. They arrive by a gateway, make their stops and leave by the same."""

    name: str
    parties: int
    weekly: tuple[float, ...]  # the chance of coming, Monday to Sunday
    start_h: tuple[float, ...]  # each party has one of these as its usual hour,
    spread_min: float  # give or take
    age: tuple[float, float]  # mean and standard deviation
    women: float
    languages: Mapping[str, float]
    plan: tuple[Stop, ...]
    gateway: str = "gateway"
    gateway_min: float = 0.8  # the median stay there, on the way in and out
    party_size: tuple[int, int] = (1, 1)
    days_in_town: int = 0  # 0 for those who live here
    speed_m_s: float = 1.35
    tram_liking: float = 1.2  # they ride if it takes less than this times the walk


ANYWHERE_M = 1e6
LOCAL = {"fi": 80, "sv": 6, "en": 6, "ru": 3.5, "et": 2.5, "ar": 1, "so": 1}
CAMPUS = {"fi": 72, "sv": 7, "en": 14, "zh": 3, "de": 2, "es": 2}
ABROAD = {"en": 40, "de": 19, "ja": 11, "sv": 5, "zh": 6, "es": 6, "fr": 5, "et": 4, "ru": 4}
GROUPS = {"de": 38, "ja": 34, "en": 18, "zh": 7, "es": 3}

WORKDAYS = (0.78, 0.86, 0.86, 0.84, 0.72, 0.05, 0.03)
LECTURE_DAYS = (0.75, 0.8, 0.8, 0.75, 0.55, 0.0, 0.0)
EVERY_DAY = (1.0,) * 7
SATURDAY = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)

LECTURE_ENDS_H = (9.75, 11.75, 13.75, 15.75, 17.75)
LECTURE = Stop("lecture", 45, reach_m=900, until_h=LECTURE_ENDS_H, spread_min=1.5)
DESK = Stop("office", 30, reach_m=800, habit=1, until_h=(11.6,), spread_min=40)
DESK_OUT_OF_RANGE = replace(DESK, use="workplace", online=False)
AWAY = Stop("tram_south", 200, reach_m=ANYWHERE_M, habit=0.95, online=False)


def _working_day(desk: Stop) -> tuple[Stop, ...]:
    return (
        desk,
        Stop("lunch", 36, chance=0.8, reach_m=170, habit=0.7),
        replace(desk, until_h=(16.3,), spread_min=45, again=True),
        Stop("errand", 12, chance=0.25),
        Stop("bar", 80, chance=0.1),
    )


# fmt: off
_COMMUTER = Kind(
    "commuter", 980, WORKDAYS, (7.5, 8, 8.4), 30, (43, 11), 0.48, LOCAL, _working_day(DESK),
)
_THROUGH = Kind(
    "tram passenger", 1300, (0.8, 0.8, 0.8, 0.8, 0.8, 0.45, 0.35),
    (7.3, 7.8, 8.3, 9, 10.5, 11.7, 12.2, 13, 14.5, 15.7, 16, 16.4, 17.2, 19), 30,
    (41, 16), 0.55, LOCAL, (AWAY,), gateway="tram_north", tram_liking=3,
)

KINDS = (
    _COMMUTER,
    replace(_COMMUTER, parties=780, plan=_working_day(DESK_OUT_OF_RANGE)),
    _THROUGH,
    replace(_THROUGH, parties=800, gateway="tram_south", plan=(replace(AWAY, use="tram_north"),)),
    Kind("student", 800, LECTURE_DAYS, (7.95, 9.95, 9.95, 11.95, 13.95), 4, (23, 3), 0.6, CAMPUS, (
        LECTURE,
        Stop("canteen", 14, chance=0.6, reach_m=200, habit=0.8),
        replace(LECTURE, chance=0.5, reach_m=300),
        Stop("library", 90, chance=0.35, habit=0.85),
        Stop("hangout", 35, chance=0.25),
    ), gateway="campus_gateway", speed_m_s=1.45),
    Kind("teenager", 600, (0.3, 0.3, 0.3, 0.3, 0.45, 0.6, 0.35), (14.5, 15.5, 17.5), 60,
         (17, 1.5), 0.52, LOCAL, (
        Stop("hangout", 40),
        Stop("shop", 20, chance=0.4),
        Stop("hangout", 40, chance=0.6),
    ), party_size=(1, 2)),
    Kind("shopper", 3100, (0.17, 0.17, 0.18, 0.19, 0.23, 0.35, 0.24), (11, 12.5, 14.5, 16.5, 17.5),
         55, (42, 14), 0.64, LOCAL, (
        Stop("shop", 26),
        Stop("shop", 20, chance=0.5, reach_m=250),
        Stop("cafe", 38, chance=0.3, reach_m=250),
        Stop("square", 16, chance=0.2),
    ), speed_m_s=1.25),
    Kind("idler", 1700, (0.25, 0.25, 0.25, 0.25, 0.27, 0.33, 0.38), (10.8, 14, 14.6, 15.3, 17.5),
         40, (35, 12), 0.5, LOCAL, (
        Stop("park", 65, chance=0.7, reach_m=900),
        Stop("cafe", 60, chance=0.5, reach_m=600),
        Stop("square", 35, chance=0.4, reach_m=900),
        Stop("lunch", 50, chance=0.35, habit=0.3),
    ), speed_m_s=1.2),
    Kind("pensioner", 1000, (0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.25), (9.5, 11, 13, 14.8), 50,
         (72, 6), 0.58, {"fi": 86, "sv": 13, "ru": 1}, (
        Stop("morning", 42, reach_m=1500, habit=0.8),
        Stop("market", 24, chance=0.35),
        Stop("morning", 35, chance=0.5),
    ), speed_m_s=1.05, tram_liking=1.6),
    Kind("Swedish speaker", 650, (0.4, 0.4, 0.4, 0.4, 0.45, 0.45, 0.25), (11, 12.5, 15, 16, 18), 50,
         (52, 16), 0.56, {"sv": 1}, (
        Stop("swedish", 55, reach_m=1200, habit=0.8),
        Stop("swedish", 35, chance=0.4),
    )),
    Kind("tourist", 1300, EVERY_DAY, (9.5, 10.7, 11.3, 14.5, 15.3), 45, (40, 13), 0.52, ABROAD, (
        Stop("sight", 22, reach_m=900, habit=0),
        Stop("market", 24, chance=0.5, habit=0),
        Stop("lunch", 50, chance=0.35, reach_m=200, habit=0),
        Stop("sight", 18, chance=0.7, habit=0),
        Stop("museum", 70, chance=0.25, reach_m=900, habit=0),
        Stop("souvenir", 12, chance=0.4, habit=0),
    ), gateway="hotel", gateway_min=15, party_size=(1, 2), days_in_town=3, speed_m_s=1.15),
    Kind("hotel guest", 450, EVERY_DAY, (22,), 60, (45, 12), 0.45, ABROAD, (
        Stop("hotel", 240, reach_m=10, until_h=(24 + 7.5,), spread_min=45),  # asleep
    ), gateway="hotel", days_in_town=2),
    Kind("tour group", 120, EVERY_DAY, (9.5, 10.5, 11.25, 11.75, 13.5, 15.25, 15.75), 1,
         (59, 11), 0.56, GROUPS, (
        Stop("cathedral", 22, habit=0),
        Stop("souvenir", 12, chance=0.6, habit=0),
        Stop("market", 24, habit=0),
    ), gateway="coach", gateway_min=4, party_size=(8, 16), days_in_town=1, speed_m_s=1.0,
        tram_liking=0),
    Kind("theatregoer", 1800, (0.03, 0.07, 0.08, 0.09, 0.11, 0.11, 0.04), (18.35,), 12,
         (50, 16), 0.6, LOCAL, (
        Stop("show", 60, reach_m=1200, habit=0.3, until_h=(21.2,), spread_min=4),
        Stop("bar", 45, chance=0.2),
    )),
    Kind("night owl", 1600, (0.08, 0.09, 0.12, 0.13, 0.3, 0.32, 0.07), (19, 20.5, 22, 23.5), 50,
         (29, 6), 0.44, CAMPUS, (
        Stop("bar", 75),
        Stop("late", 80, chance=0.6),
        Stop("late", 45, chance=0.4),
    )),
    Kind("restaurant worker", 300, (0.65,) * 7, (9.5, 10, 10.5, 14.5), 25, (31, 9), 0.55, LOCAL, (
        Stop("lunch", 360, reach_m=ANYWHERE_M, habit=1, until_h=(17.5, 22), spread_min=25),
    )),
    Kind("shift worker", 130, (0.7,) * 7, (3, 4.5, 5.5, 6.2, 13.5, 21.5), 30,
         (38, 12), 0.45, LOCAL, (
        Stop("errand", 450, habit=1, online=False),
    )),
    # The one event: an open-air concert on Senaatintori, on the only Saturday, from 19:00 to 21:00.
    Kind("concertgoer", 600, SATURDAY, (18.4,), 17, (32, 10), 0.55, LOCAL, (
        Stop("concert", 20, reach_m=ANYWHERE_M, until_h=(21.05,), spread_min=5),
        Stop("bar", 45, chance=0.12),
    ), party_size=(1, 2)),
)
# fmt: on
