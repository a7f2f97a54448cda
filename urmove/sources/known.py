"""What is known before a log is read, and helps to tell its columns apart."""

from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from urmove.common.caches import Memory
from urmove.common.clock import find_zone
from urmove.sources.coordinates import NotDegreesError
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.place_table import PlaceTable
from urmove.sources.places import ids_of, timezone_of
from urmove.store.layout import MANIFEST_FILE
from urmove.store.manifest import Manifest, read_manifest
from urmove.store.tables import Tables

_indexes: Memory[PlaceIndex] = Memory(2)  # so that each live batch does not make one


@dataclass(frozen=True)
class Known:
    places: PlaceIndex
    zone: ZoneInfo
    # By header, the roles that rows have settled. Reading a log adds to it.
    learnt: MutableMapping[str, dict[str, str]] = field(default_factory=dict)


def knowledge(folder: Path | None, table: PlaceTable | None, timezone: str | None = None) -> Known:
    """From the workspace in that folder, if there is one, and from a table that is new to it."""
    manifest, places = Manifest(""), PlaceIndex([])
    if folder and (folder / MANIFEST_FILE).exists():
        manifest = read_manifest(folder)
        if "access_points" in (tables := Tables(folder, manifest)):
            file = tables.file("access_points")
            places = _indexes.get(file, lambda: PlaceIndex(ids_of(tables["access_points"])))
    if table:
        places = PlaceIndex(table.ids.values()).before(places)
        if not (timezone or manifest.timezone_given):
            with suppress(NotDegreesError):  # which is said when the table is stored
                timezone = timezone_of(table.positions()[:200])
    return Known(places, find_zone(str(timezone or manifest.timezone)), manifest.layouts)
