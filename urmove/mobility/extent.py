"""What a log covers, told so that one person's rows do not show in it."""

from collections.abc import Iterable

import numpy as np

from urmove.common.arrays import UNKNOWN
from urmove.common.clock import DAY_US, HOUR_US, hour_edges_us, utc_to_wall_us
from urmove.mobility.filters import EVERYONE
from urmove.privacy import Privacy, Users
from urmove.store.kept import KEPT, read_kept_days
from urmove.store.snapshot import Snapshot

_TAIL_US = 3 * HOUR_US


def extent_us(snapshot: Snapshot, privacy: Privacy) -> tuple[int, int]:
    """Give the log's start and end. Published, they are whole days on which enough people came."""
    totals, counters = snapshot.manifest.totals, snapshot.manifest.counters
    if counters and not snapshot.manifest.has_log:
        return counters.first_us, counters.last_us
    if not snapshot.manifest.has_log:
        days = sorted(read_kept_days(snapshot.tables.under(f"{KEPT}ap/")))
        edges_us = hour_edges_us(np.array([days[0], days[-1]]), snapshot.zone)
        return int(edges_us[0, 0]), int(edges_us[-1, -1])
    if not privacy.blurs:
        return totals.first_us, totals.last_us
    found: tuple[int, int] = snapshot.facts.get(
        ("extent", privacy), lambda: _published_extent_us(snapshot, privacy)
    )
    return found


def whole_days_extent(snapshot: Snapshot, privacy: Privacy) -> tuple[int, int]:
    """Give the first and the last day with data, counted from 1970 on the workspace's clock.

    A final day is left out if it only holds the ends of visits that began the day before.
    """
    first_us, last_us = extent_us(snapshot, privacy)
    times_us = np.array([first_us, last_us - 1, max(last_us - _TAIL_US, first_us)])
    first, last, settled = (utc_to_wall_us(times_us, snapshot.zone) // DAY_US).tolist()
    if snapshot.manifest.kept and snapshot.manifest.has_log:
        # Earlier days have only the rows that reached into this one.
        first = min(max(first, snapshot.manifest.retired_before_day), settled)
    if settled == last:
        return first, last
    newest = utc_to_wall_us(np.array([snapshot.newest_us]), snapshot.zone)[0] // DAY_US
    return first, max(settled, int(newest))


def stated_profiles(snapshot: Snapshot, privacy: Privacy) -> list[str]:
    """List the parts of a profile that the log has. Published, enough people must state each."""
    stated = snapshot.manifest.totals.profiles
    if not (privacy.blurs and stated):
        return stated
    found: list[str] = snapshot.facts.get(
        ("profiles", privacy), lambda: _published_profiles(snapshot, privacy)
    )
    return found


def _published_extent_us(snapshot: Snapshot, privacy: Privacy) -> tuple[int, int]:
    totals, level = snapshot.manifest.totals, snapshot.level("ap")
    days = list(EVERYONE.days(totals.first_us, totals.last_us, snapshot.zone))
    logged = set(totals.utc_days)

    def first_busy(ordered: Iterable[tuple[int, int]]) -> tuple[int, int] | None:
        for from_us, to_us in ordered:
            if logged & {from_us // DAY_US, to_us // DAY_US}:
                begun = level.visits(from_us, to_us).begun_from(from_us)
                if privacy.about("day", from_us).everyone(Users.of(begun.user)).is_shown[0]:
                    return from_us, to_us
        return None

    return (first_busy(days) or days[0])[0], (first_busy(days[::-1]) or days[-1])[1]


def _published_profiles(snapshot: Snapshot, privacy: Privacy) -> list[str]:
    totals, level = snapshot.manifest.totals, snapshot.level("ap")
    stating = {name: np.zeros(0, np.uint64) for name in totals.profiles}
    found: set[str] = set()
    for day in totals.utc_days:
        visits = level.visits(day * DAY_US, (day + 1) * DAY_US)
        for name in stating.keys() - found:
            users = np.append(stating[name], visits.user[getattr(visits, name) != UNKNOWN])
            stating[name] = np.unique(users)
            if privacy.about(name).everyone(Users.of(stating[name])).is_shown[0]:
                found.add(name)
        if len(found) == len(stating):
            break
    return [name for name in totals.profiles if name in found]
