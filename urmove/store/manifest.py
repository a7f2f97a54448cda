"""The manifest: a workspace's settings, its totals and the files that make it up."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from urmove.errors import UrmoveError

FORMAT = 1
MANIFEST_FILE = "manifest.json"
KEY_FILE = "pseudonym.key"
TABLES_FOLDER = "tables"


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
    simulated: bool = False
    timezone: str = "UTC"
    timezone_given: bool = False
    timeout_s: float = 900
    bounce_s: float = 60
    totals: Totals = field(default_factory=Totals)
    tables: dict[str, str] = field(default_factory=dict)  # table name -> file in TABLES_FOLDER
    cell_logs: dict[str, CellLogEntry] = field(default_factory=dict)

    @property
    def has_wifi(self) -> bool:
        return "ap/places" in self.tables

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.tables if name.startswith(prefix))

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        stored = json.loads(path.read_bytes())
        version = stored.pop("format")
        if version == FORMAT:
            logs = {name: CellLogEntry(**log) for name, log in stored.get("cell_logs", {}).items()}
            return Manifest(**stored | {"totals": Totals(**stored["totals"]), "cell_logs": logs})
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise UrmoveError(f"{path} is damaged, or is not a urmove manifest.") from None
    raise UrmoveError(
        f"{folder} is in format {version}, and this urmove reads format {FORMAT}. Upgrade urmove."
    )


def read_key(folder: Path) -> bytes:
    try:
        return bytes.fromhex((folder / KEY_FILE).read_text())
    except (OSError, ValueError):
        raise UrmoveError(
            f"{folder / KEY_FILE} is missing or unreadable. Without it the workspace can be "
            "explored, but user ids cannot be matched: no rows can be added, nor a user looked up."
        ) from None
