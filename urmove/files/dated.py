"""Times of day whose date is in another column, given as whole times."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from urmove.files.headings import split_heading
from urmove.files.source import Batch, Source
from urmove.files.values import Text

_ANY_DATE = ["date", "day", "jour", "sessiondate", "startdate", "datededebut", "datedebut"]
_TIME_OF_DAY = r"(?i)^\d{1,2}[:h]\d\d"
_TIME_NAME = re.compile(r"time|heure|^(start|end|stop|begin|from|to|debut|fin|(de)?connexion)$")
_LENGTH_NAME = re.compile(r"sessiontime|dwell|uptime|timezone")


def with_dates(source: Source) -> Source:
    names = [split_heading(heading)[0] for heading in source.header]
    date_of = {}
    for column, name in enumerate(names):
        if _TIME_NAME.search(name) and not _LENGTH_NAME.search(name):
            own = [
                re.sub("time|heure", "date", name),
                f"{name}date",
                f"date{name}",
                f"datede{name}",
            ]
            if date := next((d for d in own + _ANY_DATE if d != name and d in names), None):
                date_of[column] = names.index(date)
    return _Dated(source, date_of) if date_of else source


class _Dated(Source):
    def __init__(self, source: Source, date_of: dict[int, int]) -> None:
        self._source, self._date_of = source, date_of
        self.name, self.header = source.name, source.header
        self.unit, self.in_degrees = source.unit, source.in_degrees
        self._joined: set[int] = set()

    def plain_columns(self) -> list[int]:
        return self._source.plain_columns()

    def share_a_date(self, one: int, other: int) -> bool:
        return {one, other} <= self._joined and self._date_of[one] == self._date_of[other]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        dates = [self._date_of[column] for column in columns if column in self._date_of]
        wanted = list(dict.fromkeys(columns + dates))
        for batch in self._source.batches(wanted):
            read = dict(zip(wanted, batch.columns, strict=True))
            yield replace(batch, columns=[self._whole(column, read) for column in columns])

    def _whole(self, column: int, read: dict[int, pa.Array]) -> pa.Array:
        if column not in self._date_of or pa.types.is_timestamp(read[column].type):
            return read[column]
        times = Text.of(read[column])
        if not (undated := times.matches(_TIME_OF_DAY)).any():
            return read[column]
        self._joined.add(column)
        dates = Text.of(read[self._date_of[column]])
        days = pc.replace_substring_regex(dates.values, r"[ T]00:00(:00(\.0+)?)?$", "")
        written = times.values.take(times.index)
        whole = pc.binary_join_element_wise(days.take(dates.index), written, " ")
        return pc.if_else(undated, whole, written)
