"""What a workspace holds, whatever its kinds of log."""

from datetime import date

from urmove.common.clock import local_time
from urmove.sources.report import count_of
from urmove.store.counts import COUNTERS
from urmove.store.manifest import Manifest
from urmove.store.places import LEVELS, Places
from urmove.store.tables import Tables
from urmove.workspace import Workspace


def own_places(city: Workspace) -> dict[str, dict[str, Places]]:
    """Its places at each level, by what they are called."""
    manifest = city.manifest
    prefixes = (
        {"Stations" if manifest.has_trips else "Access points": ""} if manifest.has_log else {}
    )
    prefixes |= {"Counters": COUNTERS} if manifest.counters else {}
    tables = Tables(city.path, manifest)
    return {
        noun: {level: Places(tables[f"{prefix}{level}/places"], level) for level in LEVELS}
        for noun, prefix in prefixes.items()
    }


def has_rows(manifest: Manifest) -> bool:
    return manifest.has_log or manifest.counters is not None


def facts_of(city: Workspace) -> list[str]:
    """Its period, and how much it holds."""
    manifest, sizes = city.manifest, []
    days: list[date] = []
    if manifest.has_log:
        totals = manifest.totals
        days += city.days
        trips, visits = count_of(totals.visits // 2, "trip"), f"{totals.visits:,} visits"
        sizes.append(trips if manifest.has_trips else visits)
    if counted := manifest.counters:
        days += [
            local_time(us, manifest.zone).date() for us in (counted.first_us, counted.last_us - 1)
        ]
        sizes.append(count_of(counted.counts, "count"))
    if not days:
        return []
    ends = dict.fromkeys(f"{day:%d %b %Y}" for day in (min(days), max(days)))
    return [" to ".join(ends), *sizes]
