"""What the owner has chosen for a workspace's reports, and the file that keeps it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Self

import shapely
from pydantic import AfterValidator, StringConstraints, TypeAdapter, ValidationError

from urmove.errors import UrmoveError
from urmove.output.replacing import replacing
from urmove.store.layout import REPORT_FILE
from urmove.workspace import Workspace

# Their order is that of a report, after the sections that it was asked for.
SECTIONS = {
    "changes": "What changed",
    "duration-changes": "How the length of visits changed",
    "effect": "Whether a change worked",
    "trends": "How it is going",
    "outlook": "The days ahead",
    "area": "Who uses an area",
    "closure": "Closing a street",
    "between": "From A to B",
    "journeys": "Journeys",
    "districts": "The districts",
    "places": "The busiest places",
    "routes": "The top routes",
    "durations": "The length of visits",
    "course": "The busiest times",
    "who": "Gender, age and language",
    "unusual": "What was unusual",
}
OVERVIEW = ("places", "routes", "durations", "course", "who", "unusual")
MOST_TITLE_LETTERS, MOST_NOTE_LETTERS = 200, 10_000
_NEED_WIFI = ("duration-changes", "durations")
_NEED_LOG = ("area", "closure", "between", "journeys", "routes", "who")


def _checked_shape(wkt: str) -> str:
    if shapely.from_wkt(wkt, on_invalid="ignore") is None:
        raise ValueError("It is not a shape.")
    return wkt


type _Shape = Annotated[str, AfterValidator(_checked_shape)]
type _Base64 = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9+/=]*$")]


@dataclass(frozen=True)
class Picked:
    """Some places of a series. With no ids, the section chooses."""

    ids: tuple[str, ...] = ()
    by: str = "ap"
    of: str | None = None


@dataclass(frozen=True)
class Study:
    places: Picked
    on: date
    days: int


@dataclass(frozen=True)
class Ahead:
    places: Picked = Picked()
    days: int = 7


@dataclass(frozen=True)
class Ends:
    origin: str
    destination: str
    by: str


@dataclass(frozen=True)
class Journeys:
    """One end alone chooses all the journeys from that group, or to it."""

    kind: str | None = None
    origin: str | None = None
    destination: str | None = None


@dataclass(frozen=True)
class Choices:
    """It holds no period, so that it suits any month. The last fields are named after sections."""

    title: str = ""
    notes: str = ""
    logo: _Base64 = ""  # It is a PNG picture.
    sections: tuple[str, ...] = OVERVIEW

    trends: Picked = Picked()
    outlook: Ahead = Ahead()
    journeys: Journeys = Journeys()
    effect: Study | None = None
    between: Ends | None = None
    area: _Shape | None = None
    closure: _Shape | None = None

    def lacks_subject(self, section: str) -> bool:
        """Whether the section is about a place or a change that has not been given."""
        return getattr(self, section, "") is None

    def adding(self, *sections: str) -> Self:
        chosen = {*self.sections, *sections}
        return replace(self, sections=tuple(name for name in SECTIONS if name in chosen))


_AS_JSON = TypeAdapter(Choices)


def usual_title(city: Workspace) -> str:
    return f"{'How people move' if city.has_log else 'Footfall'}: {city.manifest.name}"


def unanswerable(city: Workspace, section: str) -> str | None:
    """Say why this kind of data, or this viewer, cannot have the section."""
    if section in _NEED_WIFI and not city.has_wifi:
        return "it needs a Wi-Fi log"
    if section in _NEED_LOG and not city.has_log:
        return "counters follow nobody"
    if section == "who" and not city.profiles:
        return "the data states none of these"
    if section == "districts" and not city.has_districts:
        return "the workspace has no districts"
    if section == "closure" and not city.streets:
        return "the workspace has no street extract"
    if section == "area" and not city.scope.has_areas:
        return "the read-only link does not get areas"
    return None


def checked(choices: Choices) -> Choices:
    if unknown := [name for name in choices.sections if name not in SECTIONS]:
        raise UrmoveError(f"There is no section {unknown[0]!r}. There are: {', '.join(SECTIONS)}.")
    if len(choices.title) > MOST_TITLE_LETTERS:
        raise UrmoveError(f"A title has at most {MOST_TITLE_LETTERS} characters.")
    if len(choices.notes) > MOST_NOTE_LETTERS:
        raise UrmoveError(f"The notes have at most {MOST_NOTE_LETTERS:,} characters.")
    try:
        (choices.title + choices.notes).encode()
    except UnicodeEncodeError:
        raise UrmoveError("The title and the notes must be in UTF-8.") from None
    return choices


def kept_choices(city: Workspace) -> Choices:
    try:
        return checked(_AS_JSON.validate_json((city.path / REPORT_FILE).read_bytes()))
    except FileNotFoundError:
        return Choices()
    except OSError, ValidationError, UrmoveError:
        raise UrmoveError(
            f"The choices for reports cannot be read. Mend {REPORT_FILE} in the workspace's "
            "folder, or delete it."
        ) from None


def keep_choices(city: Workspace, choices: Choices) -> None:
    content = _AS_JSON.dump_json(checked(choices), indent=2, exclude_defaults=True)
    with replacing(city.path / REPORT_FILE) as draft:
        draft.write_bytes(content)
