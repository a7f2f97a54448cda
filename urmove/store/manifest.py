"""The manifest: a workspace's settings, its totals and the files that make it up."""

import hashlib
import json
import pickle
import re
from dataclasses import dataclass, field, fields
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from urmove.common.arrays import Ints
from urmove.common.clock import DAY_US, SECOND_US, find_zone, local_time
from urmove.errors import UrmoveError
from urmove.store.history import History
from urmove.store.layout import KEY_FILE as KEY_FILE
from urmove.store.layout import MANIFEST_FILE as MANIFEST_FILE
from urmove.store.layout import TABLES_FOLDER as TABLES_FOLDER
from urmove.store.layout import is_file_of
from urmove.store.sharing_rules import once_free
from urmove.store.typed import MAY_BE_ABSENT, from_json

FORMAT = 2
DEFAULT_TIMEOUT_S = 900
KEY_BYTES = 32
RESTORE = "Restore the workspace from a backup, or import the logs into a new folder."

_STREET_TABLES = ["bounds", "edges", "venues", "trams", "shapes", "labels"]


@dataclass
class Totals:
    rows: int = 0
    repeated_rows: int = 0
    people: int = 0
    visits: int = 0
    moves: int = 0
    zone_moves: int = 0
    first_us: int = 0
    last_us: int = 0
    visits_by_utc_day: dict[str, int] = field(default_factory=dict)
    profiles: list[str] = field(default_factory=list)  # of age, gender and language, those stated

    @property
    def utc_days(self) -> list[int]:
        """The UTC days on which a visit starts, counted from 1970."""
        return list(np.array(list(self.visits_by_utc_day), "datetime64[D]").astype(int))


@dataclass
class CounterTotals:
    """What the counts add up to, once those that repeat are taken out."""

    counts: int
    first_us: int
    last_us: int  # when the last count's interval ends
    has_hours: bool  # Otherwise every count is of a whole day.


@dataclass
class KeptSeries:
    """What the rows were whose series retention has kept. It is asked once no row is left."""

    is_of_trips: bool
    is_of_devices: bool


@dataclass
class CellLogEntry:
    tables: str  # the prefix of their names
    timezone: str
    end_us: int
    simulated: bool
    bases: list[str] | None
    base_names: dict[str, str]
    notes: list[str]


@dataclass
class Manifest:
    name: str
    format: int = FORMAT
    simulated: bool = False
    timezone: str = "UTC"
    timezone_given: bool = False
    timeout_s: float = DEFAULT_TIMEOUT_S
    bounce_s: float = 60
    totals: Totals = field(default_factory=Totals)
    tables: dict[str, str] = field(default_factory=dict)  # table name -> file in tables/
    cell_logs: dict[str, CellLogEntry] = field(default_factory=dict, metadata=MAY_BE_ABSENT)
    # A checksum of the rows from which everything was last derived. An import or `forget` changes
    # it, and live rows do not.
    rows_check: str | None = field(default=None, metadata=MAY_BE_ABSENT)
    has_live_rows: bool = field(default=False, metadata=MAY_BE_ABSENT)  # since the last log
    key_check: str | None = field(default=None, metadata=MAY_BE_ABSENT)
    # For each log header, by its digest: the heading of each role, as the log's rows have settled
    # it.
    layouts: dict[str, dict[str, str]] = field(default_factory=dict, metadata=MAY_BE_ABSENT)
    # It is None until the first import or live batch, and in format 1. Use `history_of`.
    history: History | None = field(default=None, metadata=MAY_BE_ABSENT)
    # The pseudonyms of those whose rows are kept out. They are text, as JSON readers round numbers.
    forgotten_users: list[str] = field(default_factory=list, metadata=MAY_BE_ABSENT)
    has_trips: bool = field(default=False, metadata=MAY_BE_ABSENT)  # The rows are trips.
    has_device_ids: bool = field(default=False, metadata=MAY_BE_ABSENT)  # Users are MAC addresses.
    counters: CounterTotals | None = field(default=None, metadata=MAY_BE_ABSENT)
    holidays: str | None = field(default=None, metadata=MAY_BE_ABSENT)  # like "NZ-AUK", if given
    keep_days: int = field(default=0, metadata=MAY_BE_ABSENT)  # With 0, rows are kept for ever.
    # The first day, counted from 1970, that retention left when it last ran.
    retired_before_day: int = field(default=0, metadata=MAY_BE_ABSENT)
    kept: KeptSeries | None = field(default=None, metadata=MAY_BE_ABSENT)
    last_live_us: int = field(default=0, metadata=MAY_BE_ABSENT)  # when a live row last came

    @property
    def forgotten(self) -> Ints:
        return np.array([int(user, 16) for user in self.forgotten_users], np.uint64)

    @property
    def has_log_series(self) -> bool:
        """Whether it has a log, or the series that retention kept of one."""
        return self.has_log or self.kept is not None

    @property
    def has_log(self) -> bool:
        """Whether it has rows about people, of Wi-Fi or of trips, and so has visits."""
        return "ap/places" in self.tables

    @property
    def has_wifi(self) -> bool:
        return self.has_log and not self.has_trips

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def timeout_us(self) -> int:
        return round(self.timeout_s * SECOND_US)

    @property
    def bounce_us(self) -> int:
        return round(self.bounce_s * SECOND_US)

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.tables if name.startswith(prefix))

    def to_bytes(self) -> bytes:
        # Format 1 wrote its cell logs and its key's check even when it had none.
        optional = {each.name for each in fields(self) if each.metadata == MAY_BE_ABSENT}
        unset = [name for name in optional - {"cell_logs", "key_check"} if not getattr(self, name)]
        stored = {name: value for name, value in vars(self).items() if name not in unset}
        # Indenting is many times slower, so only format 1 has it, to keep its bytes as they were.
        layout: dict[str, Any] = (
            {"indent": 1} if self.format == 1 else {"separators": (",\n", ": ")}
        )
        return json.dumps({"format": self.format} | stored, default=vars, **layout).encode()


def read_manifest(folder: Path) -> Manifest:
    """Each caller gets its own copy, which it may change."""
    path = folder / MANIFEST_FILE
    try:
        content = once_free(path.read_bytes)
    except OSError as error:
        raise UrmoveError(f"Could not read {path}: {error.strerror}.") from None
    manifest: Manifest = pickle.loads(_checked_and_pickled(folder, content))
    return manifest


@lru_cache(maxsize=2)  # One change reads the manifest several times, and it grows with the days.
def _checked_and_pickled(folder: Path, content: bytes) -> bytes:
    path = folder / MANIFEST_FILE
    try:
        stored = json.loads(content)
        version = from_json(int, stored["format"], "format")
    except ValueError, KeyError, TypeError, AttributeError:
        raise UrmoveError(f"{path} is damaged, or is not a urmove manifest. {RESTORE}") from None
    if version not in range(1, FORMAT + 1):
        raise UrmoveError(
            f"{folder} is in format {version}, and this urmove reads up to format {FORMAT}. "
            "Upgrade urmove."
        )
    try:
        manifest: Manifest = from_json(Manifest, stored, "manifest")
        _check_times(manifest)
        _check_tables(manifest)
        _check_forgotten(manifest)
    except (ValueError, OverflowError) as fault:
        raise UrmoveError(f"{path} is damaged: {str(fault).rstrip('.')}. {RESTORE}") from None
    return pickle.dumps(manifest)


def _check_times(manifest: Manifest) -> None:
    zone = find_zone(manifest.timezone)
    local_time(manifest.totals.first_us, zone)
    local_time(manifest.totals.last_us, zone)
    if manifest.counters:
        local_time(manifest.counters.first_us, zone)
        local_time(manifest.counters.last_us, zone)
    for log in manifest.cell_logs.values():
        local_time(log.end_us, find_zone(log.timezone))
    for name in manifest.tables:
        if "/visits/" in name:
            date.fromisoformat(name.partition("/visits/")[2])
    if not all(0 <= s * SECOND_US <= DAY_US for s in (manifest.timeout_s, manifest.bounce_s)):
        raise ValueError("the timeout or the bounce time is out of range")


def _check_tables(manifest: Manifest) -> None:
    for name, file in manifest.tables.items():
        if not is_file_of(name, file):  # so none leads out of the folder
            raise ValueError(f"{file!r} cannot be the file of the table {name!r}")
    logs = manifest.cell_logs.values()
    days = manifest.totals.visits_by_utc_day
    needed = [log.tables + name for log in logs for name in ("changes", "positions")]
    has_streets = bool(manifest.names("streets/"))
    if has_streets:
        needed += [f"streets/{name}" for name in _STREET_TABLES]
    if manifest.has_log or days:
        if not (days and manifest.names("rows/")):
            raise ValueError("it lists no rows")
        derived = ["places", *(f"visits/{day}" for day in days)]
        if has_streets:
            derived.append("paths")
        needed += [f"{level}/{name}" for level in ("ap", "zone") for name in derived]
    if manifest.counters:
        needed += [f"counters/{level}/places" for level in ("ap", "zone")]
    for name in needed:
        if name not in manifest.tables:
            raise ValueError(f"it does not list the table {name!r}")


def _check_forgotten(manifest: Manifest) -> None:
    if not all(re.fullmatch("[0-9a-f]{16}", user) for user in manifest.forgotten_users):
        raise ValueError("a forgotten user's pseudonym is not 16 hexadecimal digits")


def key_check(key: bytes) -> str:
    """Hash the key, so that it can be told from any other without being revealed."""
    return hashlib.blake2b(key=key, person=b"key check", digest_size=8).hexdigest()


def read_key(folder: Path) -> bytes:
    path = folder / KEY_FILE
    try:
        key = bytes.fromhex(path.read_text())
    except OSError, ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        fault = "is missing or unreadable"
    elif read_manifest(folder).key_check not in (None, key_check(key)):
        fault = "is not this workspace's key"
    else:
        return key
    raise UrmoveError(
        f"{path} {fault}. Without its key the workspace can be explored, but user ids cannot be "
        "matched: no rows can be added, nor a user looked up or forgotten."
    )
