"""JSON and JSON Lines: an object for each row. Numbers stay as written, so long ids are exact.

The rows may be a list anywhere in a document or a line. They then share the fields around them.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.errors import UrmoveError
from urmove.files import limits
from urmove.files.layers import placed, read_features
from urmove.files.source import (
    DETAIL,
    LINES_BEFORE_HEADER,
    PYTHON_BATCH_ROWS,
    Batch,
    Source,
    TopicOf,
)
from urmove.files.text import SAMPLE_BYTES, TextFile

type _Path = tuple[str, ...]  # the keys that lead to a list or a value
type _Row = tuple[Any, ...]  # a record, and then the records around it, innermost first

_DEEPEST = 4
_LINES_FOR_KEYS = 50_000
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


class _Key(NamedTuple):
    level: int  # 0 for the row's own record, 1 for the one around it, and so on
    path: _Path


class _Table(NamedTuple):
    lists: list[tuple[_Path, ...]]  # each way, list by list, from the top to rows of this table
    keys: dict[str, _Key]  # by heading


def open_json(file: TextFile, topic_of: TopicOf) -> Source:
    with file.open() as text:
        top = text.read(SAMPLE_BYTES).strip("\ufeff \n").split("\n")[:LINES_BEFORE_HEADER]
    if top == [""]:
        raise UrmoveError(f"{file.name} is empty.")
    # JSON Lines is often saved as .json, or comes with no name.
    rows = [record for record in map(_record, top) if record is not None]
    is_lines = len(top) > 1 and (2 * len(rows) >= len(top) or _record(top[0]) is not None)
    if is_lines or file.name.lower().removesuffix(".gz").endswith(("jsonl", "ndjson")):
        return _Lines(file, topic_of)
    document = parse_document(file)
    if isinstance(document, dict) and document.get("type") == "FeatureCollection":
        return placed(file.path, read_features(file.path, document))
    records = document if isinstance(document, list) else [document]
    table = _find_table(records, topic_of)
    is_one_row = table.lists == [()] and not isinstance(document, list)
    if not table.keys or (is_one_row and not any(map(topic_of, document))):
        raise UrmoveError(f"{file.name} has no list of objects, with one object for each row.")
    return _Records(file.name, records, table)


class _Nested(Source):
    def __init__(self, name: str, table: _Table) -> None:
        self.name = name
        self.header = list(table.keys)
        self._table = table
        own_levels = _own_levels(table.lists[0])
        # A record whose list is empty may hold the same fields in a summary, such as `latest.time`.
        # Those then stand in for the list's.
        self._stand_ins = {
            key: other
            for (name, key), (longer, other) in product(table.keys.items(), repeat=2)
            if key.level < own_levels == other.level
            and len(other.path) > 1
            and longer.lower().endswith(name.lower())
        }
        self._empty_levels = own_levels if len(self._stand_ins) > 1 else 0
        self.shared_columns = frozenset(
            i for i, key in enumerate(table.keys.values()) if key.level >= own_levels
        )

    def _rows(self, record: Any) -> Iterator[_Row]:
        for lists in self._table.lists:
            yield from _rows_under((record,), lists, self._empty_levels)

    def _batch(self, rows: Iterable[tuple[int, _Row]], columns: list[int], share: float) -> Batch:
        kept = []
        lines = []
        damaged = []
        for line, row in rows:
            if isinstance(row[0], dict):
                kept.append(row)
                lines.append(line)
            else:
                damaged.append((line, "it is not a JSON object"))
        keys = list(self._table.keys.values())
        arrays = [_column(kept, keys[column]) for column in columns]
        for at, column in enumerate(columns):
            if self._empty_levels and (other := self._stand_ins.get(keys[column])):
                arrays[at] = (
                    pc.if_else([not row[0] for row in kept], _column(kept, other), arrays[at])
                    if kept
                    else arrays[at]
                )
        return Batch(arrays, np.array(lines, np.int64), share, damaged)


class _Records(_Nested):
    unit = "record"

    def __init__(self, name: str, records: list[Any], table: _Table) -> None:
        super().__init__(name, table)
        self._all = [row for record in records for row in self._rows(record)]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        for first in range(0, len(self._all), PYTHON_BATCH_ROWS):
            some = self._all[first : first + PYTHON_BATCH_ROWS]
            share = (first + len(some)) / len(self._all)
            yield self._batch(enumerate(some, first + 1), columns, share)


class _Lines(_Nested):
    unit = "line"

    def __init__(self, file: TextFile, topic_of: TopicOf) -> None:
        with file.open() as text:
            first = list(map(_record, islice(iter(text.line, ""), _LINES_FOR_KEYS)))
        super().__init__(file.name, _find_table(first, topic_of))
        self._file = file

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        with self._file.open() as text:
            first = 1
            while chunk := text.lines():
                lines = chunk.removesuffix("\n").split("\n")
                rows = (
                    (number, row)
                    for number, line in enumerate(lines, first)
                    if line.strip()
                    for row in self._rows(_record(line))
                )
                yield self._batch(rows, columns, text.share_read)
                first += len(lines)


def parse_document(file: TextFile) -> Any:
    parts = []
    characters = 0
    with file.open() as text:
        while part := text.read():
            parts.append(part)
            characters += len(part)
            if characters > limits.JSON_CHARACTERS:
                raise UrmoveError(
                    f"{file.name} holds over {limits.JSON_CHARACTERS / 1e6:g} MB of JSON, the "
                    "limit. Give it as JSON Lines or CSV."
                )
    whole = "".join(parts).lstrip("\ufeff")
    parts.clear()
    try:
        return _DECODER.decode(whole)
    except json.JSONDecodeError as error:
        raise UrmoveError(f"{file.name} is not valid JSON. {error}.") from None
    except RecursionError:
        raise UrmoveError(f"{file.name} is nested too deeply.") from None


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = _DECODER.decode(line.lstrip("\ufeff"))
    except ValueError, RecursionError:
        return None
    return record if isinstance(record, dict) else None


def _find_table(records: list[Any], topic_of: TopicOf) -> _Table:
    """Choose the rows: the lists whose records and surrounding fields cover the most topics."""
    fields: dict[tuple[_Path, ...], dict[_Path, None]] = defaultdict(dict)
    fields[()] = {}
    for record in records:
        if isinstance(record, dict):
            _survey(record, (), (), fields)
    tables = {lists: _keys(lists, fields, topic_of) for lists in list(fields)}

    def fitness(lists: tuple[_Path, ...]) -> tuple[int, ...]:
        keys = tables[lists]
        topics = set(map(topic_of, keys)) - {"", DETAIL}
        own = {topic_of(name) for name, key in keys.items() if key.level < _own_levels(lists)} - {
            "",
            DETAIL,
        }
        # A nested list is the table if its own fields cover two topics or more. Otherwise it is
        # only a detail of the row around it.
        depth = len(lists) if len(own) > 1 else -len(lists)
        return len(topics), len(own) > 1, depth if topics else len(keys), len(keys)

    best = tables[max(tables, key=fitness)]
    # Lists with the same keys are one table in parts, such as a list for each day.
    return _Table([lists for lists, keys in tables.items() if keys == best], best)


def _own_levels(lists: tuple[_Path, ...]) -> int:
    """Count the levels of records that make up a row itself, and are not shared between rows.

    A list nested under two others, such as the sensors that heard each fix, forms its rows together
    with the list above it.
    """
    return 2 if len(lists) > 2 else 1


def _survey(
    record: dict[str, Any],
    lists: tuple[_Path, ...],
    path: _Path,
    fields: dict[tuple[_Path, ...], dict[_Path, None]],
) -> None:
    """Notes the paths of a record's plain values, and of those in the lists of records in it."""
    own = fields[lists]
    for key, value in record.items():
        if isinstance(value, dict):
            if len(path) < _DEEPEST:
                _survey(value, lists, (*path, key), fields)
        elif not isinstance(value, list) or _is_pair(value):
            own[(*path, key)] = None
        elif len(lists) < _DEEPEST:
            for item in value:
                if isinstance(item, dict):
                    _survey(item, (*lists, (*path, key)), (), fields)


def _keys(
    lists: tuple[_Path, ...], fields: dict[tuple[_Path, ...], dict[_Path, None]], topic_of: TopicOf
) -> dict[str, _Key]:
    keys: dict[str, _Key] = {}
    for level in range(len(lists) + 1):
        for path in fields[lists[: len(lists) - level]]:
            name = ".".join(path)
            # Headings are reported, and the keys of a nested object may be user ids.
            could_be_id = any(sum(map(str.isdigit, key)) > 2 or "@" in key for key in path)
            if (len(path) == 1 and not level) or (topic_of(name) and not could_be_id):
                keys.setdefault(name, _Key(level, path))
    return keys


def _rows_under(row: _Row, lists: tuple[_Path, ...], empty_levels: int) -> Iterator[_Row]:
    """An empty list gives one empty row if it is among the last `empty_levels` of the lists."""
    if not lists or not isinstance(row[0], dict):
        yield row
        return
    items = _value_at(row[0], lists[0])
    if not (isinstance(items, list) and items):
        items = [{}] if len(lists) <= empty_levels else []
    for item in items:
        yield from _rows_under((item, *row), lists[1:], empty_levels)


def _value_at(value: Any, path: _Path) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _column(rows: list[_Row], key: _Key) -> pa.Array:
    values = [row[key.level].get(key.path[0]) for row in rows]
    if len(key.path) > 1:
        values = [_value_at(value, key.path[1:]) for value in values]
    return pa.array(map(_text, values), pa.string())


def _is_pair(value: Any) -> bool:
    """Whether a value is a list of two or three texts, and so may be a position."""
    return isinstance(value, list) and len(value) in (2, 3) and set(map(type, value)) == {str}


def _text(value: Any) -> str:
    if _is_pair(value):
        value = f"[{', '.join(value)}]"
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else ""
    if value.isascii():
        return value
    # JSON can spell half a character, which Arrow refuses.
    return value.encode(errors="surrogatepass").decode(errors="replace")
