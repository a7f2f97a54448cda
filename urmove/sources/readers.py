"""Readers of a whole source, which settle what no single batch can: the order of its dates."""

from collections.abc import Callable, Iterator
from functools import cache
from zoneinfo import ZoneInfo

import pyarrow as pa

from urmove.errors import UrmoveError
from urmove.files.opening import Source
from urmove.files.source import Piece
from urmove.files.times import (
    Times,
    date_order_of,
    date_order_votes,
)
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked, DateOrderNeededError, RowChecker, read_column
from urmove.sources.users import Users

DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def check_date_order(date_order: str | None) -> None:
    if date_order not in (None, *DATE_ORDERS):
        raise UrmoveError(f"The date order is dmy, mdy or ymd, not {date_order!r}.")


class TimeReader:
    """Reads the times in some columns of one source, all in one date order."""

    def __init__(
        self, source: Source, columns: list[int], date_order: str | None, report: ImportReport
    ) -> None:
        check_date_order(date_order)
        self._source, self._columns, self._report = source, columns, report
        self.date_order: Callable[[], str] = cache(lambda: date_order or self._find_date_order())

    def read(self, column: pa.Array, heading: str, zone: ZoneInfo | None = None) -> Times:
        return read_column(column, heading, self.date_order, zone)

    def _find_date_order(self) -> str:
        """The order that the whole file bears out."""
        votes = [
            date_order_votes(column)
            for batch in self._source.batches(self._columns)
            for column in batch.columns
        ]
        order, example = date_order_of(votes)
        if order == "ambiguous" and "-" in str(example):
            raise UrmoveError(
                f"In {self._source.name}, {example} may have its year first or last. "
                "Say which with --date-order ymd, dmy or mdy."
            )
        if order == "ambiguous":
            raise UrmoveError(
                f"In {self._source.name}, {example} can be read two ways: day first or month "
                "first. Say which with --date-order dmy or --date-order mdy."
            )
        order = order or "dmy"
        self._report.assumptions.append(f"{self._source.name} has dates {DATE_ORDERS[order]}")
        return order


class LogReader:
    def __init__(
        self, source: Source, roles: dict[str, int], date_order: str | None, report: ImportReport
    ) -> None:
        if roles["user"] == roles["ap"]:  # access point ids are stored as they are
            raise UrmoveError("The user and the access point cannot be the same column.")
        self.name, self.source, self.roles, self.report = source.name, source, roles, report
        self._headings = {role: source.header[position] for role, position in roles.items()}
        times = [roles[role] for role in ("start", "end") if role in roles]
        self._clock, self._date_order = TimeReader(source, times, date_order, report), date_order
        self._users = Users()

    def pieces(self) -> Iterator[Piece]:
        used = ", ".join(f"{role} = {heading}" for role, heading in self._headings.items())
        unused = [h for i, h in enumerate(self.source.header) if i not in self.roles.values()]
        ignored = f"; not used: {', '.join(filter(None, unused))}" if any(unused) else ""
        self.report.sources.append(f"{self.source.name} ({used}{ignored})")
        return self.source.pieces(list(self.roles.values()))

    def checker(self, zone: ZoneInfo, key: bytes) -> RowChecker:
        source, times = self.source, (self.roles.get(role, -1) for role in ("start", "end"))
        about = source.name, source.unit, source.header, self._headings, source.share_a_date(*times)
        return RowChecker(*about, self._date_order, zone, key, self._users)

    def settle_date_order(self) -> None:
        self._date_order = self._clock.date_order()

    def rows(self, zone: ZoneInfo, key: bytes) -> Iterator[Checked]:
        """Here and now, where `storing.store_log` shares the work out."""
        for batch in (piece() for piece in self.pieces()):
            try:
                yield self.checker(zone, key).check(batch, self.report)
            except DateOrderNeededError:
                self.settle_date_order()
                yield self.checker(zone, key).check(batch, self.report)
