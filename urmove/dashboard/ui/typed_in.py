"""What a viewer types into a place's field or a date's, as a change of the view's parameters."""

from collections.abc import Mapping
from datetime import date, timedelta

from urmove.dashboard.ui.parameters import Change
from urmove.errors import UrmoveError
from urmove.files.headings import unaccented
from urmove.output import phrases
from urmove.store.places import Places


def resolved(
    change: Change,
    places: Places,
    log_days: tuple[date, date],
    periods: Mapping[str, tuple[date, int]],
) -> Change:
    """`origin.name` becomes `origin`, and `day.first` or `day.last` becomes `day` and `days`."""
    result: Change = {}
    for key, value in change.items():
        name, _, part = key.partition(".")
        if part == "name":
            typed = str(value or "")
            result[name] = place_named(typed, places) if typed.strip() else None
        elif part in ("first", "last") and name in periods:
            first, last = _moved(periods[name], part, day_of_log(str(value), log_days))
            result |= {name: first, f"{name}s": (last - first).days + 1}
        else:
            result[key] = value
    return result


def place_named(typed: str, places: Places) -> str:
    """By its id, its whole name, the start of its name or a part of it, ignoring accents."""
    if typed in places.names:
        return str(places.labels[places.names.index(typed)])
    # The browser suggests "name · id" where several places have one name.
    if (given_id := typed.rpartition(" · ")[2]) in places.labels:
        return given_id
    wanted = _plain(typed)
    named = enumerate(map(_plain, places.names))
    found = [(name.index(wanted), len(name), code) for code, name in named if wanted in name]
    if not found:
        raise UrmoveError(f"No {places.noun} is called “{typed[:80]}”.")
    return str(places.labels[min(found)[2]])


def _plain(text: str) -> str:
    return unaccented(text).casefold().strip()


def day_of_log(typed: str, log_days: tuple[date, date]) -> date:
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        raise UrmoveError("That is not a whole date.") from None
    if not log_days[0] <= day <= log_days[1]:
        raise UrmoveError(f"{typed} is outside the log, which covers {phrases.days(*log_days)}.")
    return day


def _moved(period: tuple[date, int], end: str, day: date) -> tuple[date, date]:
    """A single day moves whole, and a longer period keeps its other end if it can."""
    first, days = period
    if end == "last":
        return min(first, day), day
    return day, max(first + timedelta(days - 1), day) if days > 1 else day
