"""What an import read, merged, rejected and assumed. It never holds a value from a log's rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from urmove.common.arrays import Flags, Ints
from urmove.errors import Notice, Setting, prefixed, worded
from urmove.files.opening import Batch
from urmove.sources.addresses import Addresses
from urmove.store.manifest import CounterTotals, Totals

_ROWS_LISTED = 20


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def unit(self) -> str: ...


class _Rejected(NamedTuple):
    """One batch's bad rows, at a few bytes each, as there may be millions."""

    source: str
    unit: str
    lines: Ints
    reasons: pd.Categorical


@dataclass
class ImportReport:
    rows_read: int = 0
    rows_kept: int = 0
    rows_kept_out: int = 0  # of forgotten users
    keep_days: int = 0
    rows_retired: int = 0  # that were older than `keep_days`
    rows_with_offsets: int = 0  # of those kept
    sources: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tallies: Counter[str] = field(default_factory=Counter)  # rows that an assumption was made on
    totals: Totals = field(default_factory=Totals)  # of the whole workspace
    counters: CounterTotals | None = None  # likewise
    has_trips: bool = False
    place_noun: str = "access point"
    addresses: Addresses = field(default_factory=Addresses)
    _rejected: list[_Rejected] = field(default_factory=list)
    _reasons: dict[str, str] = field(default_factory=dict)  # with their remedies, by their facts

    @property
    def rejected(self) -> pd.DataFrame:
        """Each row left out: `source`, `unit` (line or row), `line` and `reason`."""
        if not self._rejected:
            return pd.DataFrame(columns=["source", "unit", "line", "reason"])
        rows = self.rejected_lines().astype({"reason": "str"})
        counts = [len(part.lines) for part in self._rejected]
        parts = pd.DataFrame([part[:2] for part in self._rejected], columns=["source", "unit"])
        return parts.take(np.repeat(parts.index, counts)).reset_index(drop=True).join(rows)

    def rejected_lines(self) -> pd.DataFrame:
        """Only their `line` and `reason`, which takes far less memory."""
        if not self._rejected:
            return pd.DataFrame(columns=["line", "reason"])
        lines = np.concatenate([part.lines for part in self._rejected])
        reasons = union_categoricals([part.reasons for part in self._rejected])
        return pd.DataFrame({"line": lines, "reason": reasons}, copy=False)

    def screen(self, source: Named, batch: Batch, skip: Flags, faults: dict[str, Flags]) -> Flags:
        """Note each faulty row under its first fault, and give the rows to keep."""
        keep, facts = ~skip, dict[str, int]()
        lines: list[Ints] = [np.fromiter((line for line, _ in batch.damaged), np.int64)]
        codes = [np.fromiter((facts.setdefault(why, len(facts)) for _, why in batch.damaged), int)]
        for reason, faulty in faults.items():
            if faulty.any() and len(found := batch.lines[keep & faulty]):
                self._reasons[fact := worded(reason, lambda _: None)] = reason
                lines.append(found)
                codes.append(np.full(len(found), facts.setdefault(fact, len(facts))))
                keep &= ~faulty
        if facts:
            order = np.argsort(every_line := np.concatenate(lines), kind="stable")
            reasons = pd.Categorical.from_codes(np.concatenate(codes)[order], list(facts))
            name = f"{source.name} {batch.part}".strip()
            self._rejected.append(_Rejected(name, source.unit, every_line[order], reasons))
        return keep

    def add(self, later: ImportReport) -> None:
        """What was found in the next log, or the next piece of one."""
        self.rows_read += later.rows_read
        self.rows_kept += later.rows_kept
        self.rows_kept_out += later.rows_kept_out
        self.rows_with_offsets += later.rows_with_offsets
        self.sources += later.sources
        self.assumptions += later.assumptions
        self.warnings += later.warnings
        self._reasons |= later._reasons
        self.tallies.update(later.tallies)
        self.addresses.join(later.addresses)
        self._rejected += later._rejected

    def tally(self, assumption: str, rows: Flags) -> None:
        self.tallies[assumption] += int(np.count_nonzero(rows))

    def rejections(self, *, can_list_all: bool = True) -> list[str]:
        rejected = self.rejected
        lines = [
            prefixed(
                f"{row.source} {row.unit} {row.line}: ", self._reasons.get(row.reason, row.reason)
            )
            for row in rejected.head(_ROWS_LISTED).itertuples()
        ]
        for reason, count in rejected["reason"][_ROWS_LISTED:].value_counts().head(10).items():
            lines.append(f"and {count:,} more: {reason}")
        if can_list_all and len(rejected) > _ROWS_LISTED:
            lines.append(Notice("", "{} lists them all", Setting("rejected", "FILE")))
        return lines

    def __str__(self) -> str:
        return "\n".join(
            f"{'' if index else title:<10}{line}"
            for title, lines in self.sections().items()
            for index, line in enumerate(lines)
        )

    def sections(self) -> dict[str, list[str]]:
        totals = self.totals
        joined = totals.rows - totals.repeated_rows - totals.visits
        tallies = [f"{count_of(n, 'row')}: {what}" for what, n in self.tallies.items() if n]
        merged = [
            f"{count_of(totals.repeated_rows, 'row')} repeated another's user and start, or "
            "told of the same session",
            f"{count_of(joined, 'row')} continued a visit",
            f"the workspace now has {count_of(totals.visits, 'visit')} and "
            f"{count_of(totals.moves, 'move')}, from {count_of(totals.rows, 'row')}",
        ]
        if self.has_trips:
            merged = [
                f"{count_of(totals.repeated_rows, 'row')} repeated another trip",
                f"the workspace now has {count_of(totals.visits // 2, 'trip')} and "
                f"{count_of(totals.moves, 'move')}, from {count_of(totals.rows, 'row')}",
            ]
        if self.counters:
            merged = merged if totals.rows else []
            merged.append(f"the workspace now has {count_of(self.counters.counts, 'count')}")
        rejections = self.rejections()
        kept_out = f"{count_of(self.rows_kept_out, 'row')} of forgotten users"
        retention = (
            f"rows are kept for {count_of(self.keep_days, 'day')}: forgot "
            f"{count_of(self.rows_retired, 'older row')}, whose series stays in published form"
        )
        return {
            "Read": [count_of(self.rows_read, "log row"), *self.sources],
            "Merged": merged,
            "Rejected": [count_of(len(self.rejected), "row"), *rejections],
            **({"Kept out": [kept_out]} if self.rows_kept_out else {}),
            **({"Retention": [retention]} if self.keep_days else {}),
            "Assumed": [*self.assumptions, *tallies],
            "Check": self.warnings,
        }
