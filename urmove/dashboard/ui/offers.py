"""What each kind of data can answer, how finely, and why it cannot answer the rest."""

from urmove.dashboard.ui.choices import WHOLE_DAY_MINUTES, WIDTHS
from urmove.workspace import Workspace

NO_DURATIONS = "Trips do not say how long anyone stayed."
_HOUR_MINUTES = 60


def has_hours(city: Workspace) -> bool:
    """Counts of whole days have none."""
    counters = city.manifest.counters
    return city.has_log or not counters or counters.has_hours


def step_minutes(city: Workspace) -> int:
    return city.scope.step_minutes if city.has_log else _HOUR_MINUTES


def width_minutes(city: Workspace, minutes: int) -> int:
    """The narrowest window that can be shown and is at least that wide."""
    if city.has_log:
        return city.scope.width_minutes(minutes)
    return minutes + -minutes % _HOUR_MINUTES if has_hours(city) else WHOLE_DAY_MINUTES


def stride_minutes(city: Workspace, minutes: int) -> int:
    """The least distance between two windows of that width."""
    return city.scope.stride_minutes(minutes) if city.has_log else _HOUR_MINUTES


def widths(city: Workspace) -> dict[int, str]:
    return {each: label for each, label in WIDTHS.items() if width_minutes(city, each) == each}


def levels(city: Workspace, chosen: str) -> dict[str, str]:
    """The label of each level. An address may choose zones where the table of places has none."""
    labels = {"ap": f"{city.words.place}s".capitalize()}
    return labels | {"zone": "Zones"} if city.places().has_zones or chosen == "zone" else labels


def unanswered(city: Workspace) -> dict[str, str]:
    """The reason for each question that this data cannot answer."""
    reasons = {}
    if not city.has_log:
        reasons["area"] = "Counters cannot tell who uses an area."
    if not has_hours(city):
        reasons["unusual"] = "These counts are of whole days, so no hour can stand out."
    return reasons


def limits_of_data(city: Workspace) -> list[str]:
    """Why some pages and choices are missing, in a sentence or two each."""
    notes = []
    if not city.has_log:
        notes.append(
            "Counters follow nobody, so they give no routes, profiles, areas, durations or "
            "forecast of minutes."
        )
    elif not city.has_wifi:
        notes.append(f"{NO_DURATIONS} A forecast of minutes needs a Wi-Fi log.")
    if not has_hours(city):
        notes.append("These counts are of whole days, so there are no hours to choose or to rank.")
    if city.has_log and city.manifest.counters:
        notes.append("This map is of the log. The workspace’s counters are on Trends.")
    return notes
