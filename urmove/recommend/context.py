"""The paper's context model (its figure 1) as one value. None stands for unknown."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from urmove.errors import UrmoveError

State = Literal["static", "mobile"]
Activity = Literal["commuting", "working", "shopping", "sightseeing", "leisure"]
Device = Literal["phone", "tablet", "laptop"]
Weather = Literal["sun", "cloud", "rain", "snow"]


@dataclass(frozen=True)
class Profile:
    age: int | None = None
    gender: str | None = None  # women, men or other
    language: str | None = None


@dataclass(frozen=True)
class Place:
    ap: str
    name: str
    lon: float  # NaN if it is not on the map
    lat: float


@dataclass(frozen=True)
class Environment:
    place: Place
    time: datetime
    weather: Weather | None = None
    crowd: int | None = None  # the people there in the last 15 minutes; None if withheld
    crowd_language: str | None = None


@dataclass(frozen=True)
class Heading:
    place: Place
    chance: float  # of going there, if they move on within 15 minutes


@dataclass(frozen=True)
class Context:
    state: State
    profile: Profile
    environment: Environment
    forecast: tuple[Heading, ...] = ()  # likeliest first
    moving_on: float = 0  # the chance of being somewhere else in those minutes, if still connected
    activity: Activity | None = None
    device: Device | None = None
    # The user's pseudonym, which the penalty on repeats follows.
    user: int | None = field(default=None, repr=False, compare=False)

    def without_user(self) -> dict[str, object]:
        """Give its other parts by name, for a reply. A pseudonym stays on the server."""
        return {name: part for name, part in vars(self).items() if name != "user"}


@dataclass(frozen=True)
class Told:
    """The parts of a person's context that the log cannot know, and the caller may.

    Args:
        activity: "commuting", "working", "shopping", "sightseeing" or "leisure".
        device: "phone", "tablet" or "laptop".
        weather: "sun", "cloud", "rain" or "snow".

    Example:
        >>> told = urmove.Told(activity="shopping", weather="rain")
    """

    activity: Activity | None = None
    device: Device | None = None
    weather: Weather | None = None

    def __post_init__(self) -> None:
        for name, kind in {"activity": Activity, "device": Device, "weather": Weather}.items():
            if getattr(self, name) not in (None, *get_args(kind)):
                raise UrmoveError(f"The {name} is one of: {', '.join(get_args(kind))}.")
