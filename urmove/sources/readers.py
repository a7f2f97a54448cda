"""Readers of a whole source, which settle what no single batch can: its dates' order and range."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import DAY_US, NO_TIME
from urmove.common.tasks import Workers
from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.opening import Source
from urmove.files.source import Piece
from urmove.files.times import date_order_of, date_order_votes, read_times
from urmove.sources.count_rows import CountChecker
from urmove.sources.far_dates import believable_spans, is_far, rows_by_day
from urmove.sources.intervals import DateOrderNeededError, LogClock
from urmove.sources.layout import TIME_ROLES, Layout
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked, RowChecker
from urmove.sources.sample import Sample
from urmove.sources.users import Users

DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def check_date_order(date_order: str | None) -> None:
    if date_order not in (None, *DATE_ORDERS):
        raise UrmoveError(f"The date order is dmy, mdy or ymd, not {date_order!r}.")


def find_date_order(name: str, columns: Iterable[pa.Array], report: ImportReport) -> str:
    """The order that all of a file's columns of times bear out."""
    order, example = date_order_of([date_order_votes(column) for column in columns])
    if order == "ambiguous":
        doubt, orders = "can be read two ways: day first or month first", ["dmy", "mdy"]
        if "-" in str(example):
            doubt, orders = "may have its year first or last", ["ymd", *orders]
        settings = (Setting("date_order", order) for order in orders)
        raise UrmoveError(
            Notice(f"In {name}, {example} {doubt}.", " Say which with {}.", *settings)
        )
    order = order or "dmy"
    report.assumptions.append(f"{name} has dates {DATE_ORDERS[order]}")
    return order


@dataclass
class _Read[Result]:
    """What a task found in one piece of a log."""

    report: ImportReport
    share_read: float
    rows_by_day: Counter[int]
    last_end_us: int
    result: Result | None  # None if it has no good row


class LogReader:
    def __init__(self, source: Source, sample: Sample, layout: Layout) -> None:
        if layout.questions:
            raise UrmoveError(layout.questions[0], *filter(None, [layout.other_kind]))
        self.name, self.source, self.sample, self.layout = source.name, source, sample, layout
        self._users = Users()

    def place_ids(self) -> pa.Array:
        """Those in its first rows."""
        if self.layout.place:
            return pa.array([self.layout.place])
        if counters := self.layout.count_form.counters:
            return pa.array([self.layout.header[at] for at in counters], pa.string())
        if (at := self.layout.roles.get("ap", self.layout.roles.get("origin"))) is None:
            return pa.array([], pa.string())
        column = self.sample[at]
        return column.text.values.take(column.distinct)

    def stated_offsets(self) -> tuple[Ints, Ints]:
        """Of its first rows that state an offset other than UTC's: the instants, and as written."""
        role = next(role for role in (*TIME_ROLES, "date") if role in self.layout.roles)
        values = self.sample[self.layout.roles[role]].glance.by_row()
        instants_us, written_us = (
            read_times(values, lambda: "dmy", ignore_offsets=ignoring).us
            for ignoring in (False, True)
        )
        is_stated = (instants_us != written_us) & (instants_us != NO_TIME)
        return instants_us[is_stated], written_us[is_stated]

    def read[Result](
        self,
        use: Callable[[Checked], Result],
        clock: LogClock,
        key: bytes,
        report: ImportReport,
        *,
        stored_days: Iterable[int] = (),
        forgotten: Ints | None = None,
        workers: Workers,
        progress: Callable[[float], None] = lambda _: None,
    ) -> list[Result]:
        """What `use` makes of each piece that has good rows. The workers call it."""
        report.sources.append(f"{self.name} ({self.layout.describe()})")
        checker = CountChecker if self.layout.kind == "counts" else RowChecker
        self._checker: RowChecker = checker(
            self.name, self.source.unit, self.layout, clock, key, self._users, forgotten
        )
        pieces = []
        for piece in self._read_pieces(self._pieces(), use, report, workers):
            pieces.append(piece)
            progress(piece.share_read)

        # Only now can a far date be told from the rest. Its piece is read again, to name its line.
        if days := sum((piece.rows_by_day for piece in pieces), Counter[int]()):
            believable = believable_spans(days, stored_days, clock.now_us)
            self._checker = replace(self._checker, believable=believable)
            again = [
                number
                for number, piece in enumerate(pieces)
                if is_far(
                    np.array([*piece.rows_by_day], np.int64) * DAY_US,
                    np.array(piece.last_end_us),
                    believable,
                ).any()
            ]
            chosen = (piece for number, piece in enumerate(self._pieces()) if number in again)
            for number, piece in zip(
                again, self._read_pieces(chosen, use, report, workers), strict=False
            ):
                piece.report.addresses = pieces[
                    number
                ].report.addresses  # they count when first seen
                pieces[number] = piece
        for piece in pieces:
            report.add(piece.report)
        return [piece.result for piece in pieces if piece.result is not None]

    def _pieces(self) -> Iterator[Piece]:
        return self.source.pieces(self.layout.positions)

    def _read_pieces[Result](
        self,
        pieces: Iterable[Piece],
        use: Callable[[Checked], Result],
        report: ImportReport,
        workers: Workers,
    ) -> Iterator[_Read[Result]]:
        task = partial(_read_piece, use)
        sent: deque[Piece] = deque()

        def to_do() -> Iterator[tuple[RowChecker, Piece]]:
            for piece in pieces:
                sent.append(piece)
                yield self._checker, piece

        for read in workers.map(task, to_do()):
            piece = sent.popleft()
            if read is None:  # only the whole file can tell; the pieces after it are told at once
                self._settle_date_order(report)
                read = task((self._checker, piece))
            assert read is not None
            yield read

    def _settle_date_order(self, report: ImportReport) -> None:
        if self._checker.clock.date_order is None:
            batches = (self.layout.columns(piece()) for piece in self._pieces())
            times = (batch[role] for batch in batches for role in TIME_ROLES if role in batch)
            clock = replace(
                self._checker.clock, date_order=find_date_order(self.name, times, report)
            )
            self._checker = replace(self._checker, clock=clock)


def _read_piece[Result](
    use: Callable[[Checked], Result], work: tuple[RowChecker, Piece]
) -> _Read[Result] | None:
    (checker, piece), report = work, ImportReport()
    try:
        checked = checker.check(piece(), report)
    except DateOrderNeededError:
        return None
    start_us, end_us = checked.times_us
    last_end_us = int(max(start_us.max(initial=0), end_us.max(initial=0)))
    result = use(checked) if len(checked.rows) else None
    return _Read(report, checked.batch.share_read, rows_by_day(start_us), last_end_us, result)
