"""JSON and JSON Lines: an object for each row. Numbers stay as written, so long ids are exact."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from urmove.errors import UrmoveError
from urmove.files import limits
from urmove.files.layers import placed, read_features
from urmove.files.source import (
    LINES_BEFORE_HEADER,
    PYTHON_BATCH_ROWS,
    Batch,
    IsHeading,
    Source,
    most_headings,
)
from urmove.files.text import SAMPLE_BYTES, TextFile

_Key: TypeAlias = tuple[str, str | None]  # with a second key for a value in a nested object

_DEEPEST_ROWS = 4
_LINES_FOR_KEYS = 50_000
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


def open_json(file: TextFile, is_heading: IsHeading) -> Source:
    with file.open() as text:
        top = text.read(SAMPLE_BYTES).strip("\ufeff \n").split("\n")[:LINES_BEFORE_HEADER]
    if top == [""]:
        raise UrmoveError(f"{file.name} is empty.")
    # JSON Lines is often saved as .json, or comes with no name.
    rows = [record for record in map(_record, top) if record is not None]
    is_lines = len(top) > 1 and (2 * len(rows) >= len(top) or _record(top[0]) is not None)
    if is_lines or file.name.lower().removesuffix(".gz").endswith(("jsonl", "ndjson")):
        return _Lines(file, is_heading)
    document = parse_document(file)
    if isinstance(document, dict) and document.get("type") == "FeatureCollection":
        return placed(file.path, read_features(file.path, document))
    lists = list(_lists_of_records(document, _DEEPEST_ROWS))
    if not lists and isinstance(document, dict) and any(map(is_heading, document)):
        lists = [[document]]  # one row on its own
    if not lists:
        raise UrmoveError(f"{file.name} has no list of objects, with one object for each row.")
    keys = [_keys(records, is_heading) for records in lists]
    best, _ = most_headings(keys, is_heading)
    # Lists with the same keys are one table in parts, such as a list for each day.
    alike = [part for part, own in zip(lists, keys, strict=True) if own.keys() == keys[best].keys()]
    return _Records(file.name, [record for part in alike for record in part], keys[best])


class _Records(Source):
    unit = "record"

    def __init__(self, name: str, records: list[Any], keys: dict[str, _Key]) -> None:
        self.name, self.header = name, list(keys)
        self._records, self._keys = records, list(keys.values())

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        for first in range(0, len(self._records), PYTHON_BATCH_ROWS):
            some = self._records[first : first + PYTHON_BATCH_ROWS]
            share = (first + len(some)) / len(self._records)
            yield _batch(enumerate(some, first + 1), [self._keys[i] for i in columns], share)


class _Lines(Source):
    unit = "line"

    def __init__(self, file: TextFile, is_heading: IsHeading) -> None:
        self._file, self.name = file, file.name
        with file.open() as text:
            keys = _keys(map(_record, islice(iter(text.line, ""), _LINES_FOR_KEYS)), is_heading)
        self.header, self._keys = list(keys), list(keys.values())

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        with self._file.open() as text:
            first = 1
            while chunk := text.lines():
                lines = chunk.removesuffix("\n").split("\n")
                records = (
                    (n, _record(line)) for n, line in enumerate(lines, first) if line.strip()
                )
                yield _batch(records, [self._keys[i] for i in columns], text.share_read)
                first += len(lines)


def parse_document(file: TextFile) -> Any:
    parts, characters = [], 0
    with file.open() as text:
        while part := text.read():
            parts.append(part)
            if (characters := characters + len(part)) > limits.JSON_CHARACTERS:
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
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _lists_of_records(value: Any, depth: int) -> Iterator[list[Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        yield value
    elif isinstance(value, dict) and depth:
        for inner in value.values():
            yield from _lists_of_records(inner, depth - 1)


def _keys(records: Iterable[Any], is_heading: IsHeading) -> dict[str, _Key]:
    found: dict[_Key, None] = {}
    for record in records:
        for key, value in record.items() if isinstance(record, dict) else ():
            if isinstance(value, dict):
                found.update(dict.fromkeys((key, inner) for inner in value))
            else:
                found[key, None] = None
    named = {key if inner is None else f"{key}.{inner}": (key, inner) for key, inner in found}
    # Headings are reported, and the keys of a nested object may be user ids.
    return {name: key for name, key in named.items() if key[1] is None or is_heading(name)}


def _batch(records: Iterable[tuple[int, Any]], keys: list[_Key], share_read: float) -> Batch:
    rows, lines, damaged = [], [], []
    for line, record in records:
        if isinstance(record, dict):
            rows.append(record)
            lines.append(line)
        else:
            damaged.append((line, "it is not a JSON object"))
    columns = [_column(rows, *key) for key in keys]
    return Batch(columns, np.array(lines, np.int64), share_read, damaged)


def _column(rows: list[dict[str, Any]], key: str, inner: str | None) -> pa.Array:
    values = [row.get(key) for row in rows]
    if inner is not None:
        values = [value.get(inner) if isinstance(value, dict) else None for value in values]
    return pa.array(map(_text, values), pa.string())


def _text(value: Any) -> str:
    if isinstance(value, str):  # JSON can spell half a character, which Arrow refuses
        return (
            value
            if value.isascii()
            else value.encode(errors="surrogatepass").decode(errors="replace")
        )
    return str(value).lower() if isinstance(value, bool) else ""
