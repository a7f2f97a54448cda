"""What each thing that an import was given does to the workspace.

An import stores what it was given and then takes these steps. An undo starts from nothing, and
takes the same steps for each import that is left.
"""

from collections.abc import Mapping

import pyarrow as pa

from urmove.common.clock import find_zone
from urmove.errors import UrmoveError
from urmove.pipeline.rhythm import suited_timeout_minutes
from urmove.sources.places import SCHEMA, timezone_of, update_access_points
from urmove.store.history import GivenSettings, History, ImportEntry
from urmove.store.layout import given_prefix
from urmove.store.manifest import DEFAULT_TIMEOUT_S, Manifest
from urmove.store.transaction import Transaction


def apply_settings(manifest: Manifest, settings: GivenSettings) -> None:
    if settings.name is not None:
        manifest.name = settings.name
    if settings.timezone is not None:
        manifest.timezone = find_zone(settings.timezone).key
        manifest.timezone_given = True
    if settings.timeout_s is not None:
        manifest.timeout_s = settings.timeout_s
    if settings.bounce_s is not None:
        manifest.bounce_s = settings.bounce_s
    if settings.holidays is not None:
        manifest.holidays = settings.holidays
    if settings.keep_days is not None:
        manifest.keep_days = settings.keep_days
    manifest.simulated |= settings.simulated


def apply_kind(manifest: Manifest, name: str, kind: str) -> None:
    """Note whether a log is of trips, which cannot share a workspace with Wi-Fi rows."""
    if kind == "counts":
        return
    if manifest.names("rows/") and manifest.has_trips != (kind == "trips"):
        held = "trips" if manifest.has_trips else "Wi-Fi rows"
        own = "trips" if kind == "trips" else f"Wi-Fi {kind}"
        raise UrmoveError(
            f"Nothing was added: {name} holds {own}, which cannot share a workspace with {held}. "
            "Give each a workspace of its own."
        )
    manifest.has_trips = kind == "trips"


def apply_addresses(manifest: Manifest, history: History) -> None:
    """Settle what the rows are, once they have been derived."""
    lead = history.live_address_lead + sum(entry.address_lead for entry in history.imports)
    manifest.has_trips &= manifest.has_log
    manifest.has_device_ids = manifest.has_wifi and lead > 0


def apply_table(change: Transaction, owner: str) -> pa.Table:
    """Update the access points with the import's table, if it had one, and give them all."""
    empty = SCHEMA.empty_table()
    given = change.tables.get(f"{given_prefix(owner)}access_points", empty)
    listed = update_access_points(change.tables.get("access_points", empty), given)
    change.put("access_points", listed)
    return listed


def apply_services_and_streets(manifest: Manifest, owner: str) -> None:
    """Put the import's services and streets in the place of any earlier ones."""
    prefix = given_prefix(owner)
    for kind in ("services", "streets/"):
        for name in manifest.names(prefix + kind):
            manifest.tables[name.removeprefix(prefix)] = manifest.tables[name]


def apply_zone_of_places(manifest: Manifest, located: pa.Table) -> bool:
    """Take the time zone from the places, unless one was given. Say whether they had one."""
    if manifest.timezone_given:
        return False
    found = timezone_of(located)
    manifest.timezone = found or "UTC"
    return found is not None


def apply_pace(manifest: Manifest, entry: ImportEntry, *, is_first_log: bool) -> bool:
    """Raise the timeout to suit a first log's slow sightings, and say whether it was raised."""
    pace_minutes = entry.pace_minutes or 0
    is_unset = entry.settings.timeout_s is None and manifest.timeout_s == DEFAULT_TIMEOUT_S
    is_raised = is_first_log and is_unset and pace_minutes * 60 >= manifest.timeout_s
    if is_raised:
        manifest.timeout_s = suited_timeout_minutes(pace_minutes) * 60
    return is_raised


def newly_learnt(
    manifest: Manifest, layouts: Mapping[str, dict[str, str]]
) -> dict[str, dict[str, str]]:
    return {key: roles for key, roles in layouts.items() if manifest.layouts.get(key) != roles}
