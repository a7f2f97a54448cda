"""The invented owners of the demo's phones: their places and their weeks."""

from typing import NamedTuple

Spot = tuple[float, float]  # lon, lat


class Plan(NamedTuple):
    days: str  # 1 is Monday
    hour: float  # of leaving, give or take
    to: str
    chance: float = 1


class Owner(NamedTuple):
    name: str
    places: dict[str, Spot]
    detours: list[tuple[str, Spot, str]]  # a second way between two places, sometimes taken
    plans: list[Plan]  # in the order of the day


OWNERS = [
    Owner(
        "Phone A",
        {
            "home": (24.9503, 60.1780),
            "office": (24.9385, 60.1680),
            "gym": (24.9490, 60.1652),
            "library": (24.9381, 60.1737),
            "market": (24.9520, 60.1685),
            "bakery": (24.9440, 60.1668),
        },
        [("home", (24.9425, 60.1752), "office")],
        [
            Plan("123456", 7.7, "bakery", 0.3),
            Plan("12345", 8, "office", 0.95),
            Plan("6", 10, "market", 0.85),
            Plan("67", 13, "library", 0.55),
            Plan("24", 16.5, "gym", 0.8),
            Plan("135", 16.7, "library", 0.25),
            Plan("1345", 17, "market", 0.3),
            Plan("13567", 17.2, "home"),
            Plan("24", 19, "home"),
        ],
    ),
    Owner(
        "Phone B",
        {
            "home": (24.9378, 60.1650),
            "campus": (24.9490, 60.1718),
            "café": (24.9385, 60.1725),
            "friend": (24.9500, 60.1775),
            "harbour": (24.9520, 60.1662),
        },
        [("home", (24.9480, 60.1672), "campus")],
        [
            Plan("1234", 9.3, "friend", 0.2),
            Plan("1234", 9.5, "campus", 0.9),
            Plan("56", 11, "café", 0.9),
            Plan("7", 13, "harbour", 0.7),
            Plan("13", 15, "café", 0.75),
            Plan("24", 16, "home", 0.7),
            Plan("2456", 18, "friend", 0.45),
            Plan("1234567", 21, "home"),
        ],
    ),
    Owner(
        "Phone C",
        {
            "home": (24.9520, 60.1742),
            "nursery": (24.9420, 60.1765),
            "shop": (24.9425, 60.1680),
            "mother": (24.9490, 60.1648),
            "pool": (24.9372, 60.1660),
        },
        [("home", (24.9515, 60.1680), "shop")],
        [
            Plan("1234", 7.5, "nursery", 0.95),
            Plan("12346", 8.7, "shop"),
            Plan("56", 10, "pool", 0.5),
            Plan("57", 12.5, "mother", 0.7),
            Plan("124", 15.5, "nursery", 0.9),
            Plan("3", 16, "pool", 0.6),
            Plan("1234", 17, "mother", 0.25),
            Plan("1234567", 17.2, "home"),
        ],
    ),
]
