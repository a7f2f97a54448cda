"""The manifest's record of what each import was given, from which any of them can be taken back."""

from dataclasses import dataclass, field

from urmove.store.layout import import_owner
from urmove.store.typed import MAY_BE_ABSENT


@dataclass
class GivenFile:
    name: str
    digest: str | None = None  # only a log that was a file has one


@dataclass
class GivenSettings:
    """The settings that an import was given, with None for those that it left as they were."""

    name: str | None = None
    timezone: str | None = None
    timeout_s: float | None = None
    bounce_s: float | None = None
    simulated: bool = False
    holidays: str | None = field(default=None, metadata=MAY_BE_ABSENT)
    keep_days: int | None = field(default=None, metadata=MAY_BE_ABSENT)


@dataclass
class ImportEntry:
    number: int
    time_us: int | None  # None for what a workspace held before it had a history
    files: list[GivenFile]
    settings: GivenSettings
    layouts: dict[str, dict[str, str]] = field(default_factory=dict)  # those that it learnt
    # How often its devices are seen again: 0 if no pace stands out, and None if it added no rows.
    pace_minutes: int | None = None
    live_positions: int = 0  # how many positions live rows had given before it
    found_no_rows: bool = False  # whether the workspace had none when it began
    skipped: list[str] = field(default_factory=list)  # the digests of logs that it had no need of
    follows_live_rows: bool = False  # whether any came between the log before and its own
    # How many more of its Wi-Fi users are MAC addresses than are not.
    address_lead: int = field(default=0, metadata=MAY_BE_ABSENT)

    @property
    def owner(self) -> str:
        return import_owner(self.number)

    @property
    def has_log(self) -> bool:
        return self.pace_minutes is not None


@dataclass
class History:
    # The name and the time zone are those that the workspace has with no import.
    name: str
    timezone: str
    imports: list[ImportEntry] = field(default_factory=list)
    live_layouts: dict[str, dict[str, str]] = field(default_factory=dict)
    live_address_lead: int = field(default=0, metadata=MAY_BE_ABSENT)

    @property
    def next_number(self) -> int:
        return self.imports[-1].number + 1 if self.imports else 1
