"""Excel workbooks: the sheet that has the columns, and any others with the same header."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from urmove.errors import UrmoveError
from urmove.files import limits
from urmove.files.source import (
    LINES_BEFORE_HEADER,
    PYTHON_BATCH_ROWS,
    Batch,
    Source,
    TopicOf,
    count_headings,
    find_header,
    reading,
)


@dataclass
class _Sheet:
    cells: CalamineSheet
    header_row: int  # from 1
    header: list[str]
    headings: int


class Spreadsheet(Source):
    def __init__(self, path: Path, topic_of: TopicOf, header_row: int | None) -> None:
        self.name = path.name
        limits.check_zip(path)
        limits.check_sheets(path)
        with (
            reading(path, CalamineError),
            CalamineWorkbook.from_path(path) as book,
        ):
            every = (
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            )
            sheets = [_sheet(cells, topic_of, header_row) for cells in every if cells.height]
        if not sheets:
            raise UrmoveError(f"{self.name} is empty.")
        best = max(sheets, key=lambda sheet: (sheet.headings, sheet.cells.height))
        self.header = best.header
        self.header_row = best.header_row
        self._sheets = [sheet for sheet in sheets if _names(sheet.header) == _names(self.header)]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        done = 0
        total = sum(sheet.cells.height for sheet in self._sheets)
        for sheet in self._sheets:
            part = f"sheet {sheet.cells.name}" if len(self._sheets) > 1 else ""
            own = [_position(sheet.header, self.header, column) for column in columns]
            rows = islice(sheet.cells.iter_rows(), sheet.header_row, None)
            line = sheet.header_row
            while some := list(islice(rows, PYTHON_BATCH_ROWS)):
                arrays = [_column([row[i] if i >= 0 else "" for row in some]) for i in own]
                lines = np.arange(len(some)) + line + 1
                line = line + len(some)
                done = done + len(some)
                yield Batch(arrays, lines, min(done / total, 1), part=part)


def _sheet(cells: CalamineSheet, topic_of: TopicOf, header_row: int | None) -> _Sheet:
    top = [[_text(cell) for cell in row] for row in islice(cells.iter_rows(), LINES_BEFORE_HEADER)]
    header_row = header_row or find_header(top, topic_of)
    header = top[header_row - 1] if header_row <= len(top) else []
    return _Sheet(cells, header_row, header, count_headings(header, topic_of))


def _names(header: list[str]) -> set[str]:
    return {heading.casefold() for heading in header if heading}


def _position(own: list[str], header: list[str], column: int) -> int:
    if own == header:
        return column
    folded = [heading.casefold() for heading in own]
    name = header[column].casefold()
    return folded.index(name) if name in folded else -1


def _column(cells: list[object]) -> pa.Array:
    if datetime in set(map(type, cells)):  # among these, midnight comes as a date alone
        cells = [f"{cell} 00:00:00" if type(cell) is date else cell for cell in cells]
    return pa.array(map(_text, cells), pa.string())


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # Beyond 2**53 digits are lost. Such a number keeps its exponent, so that its row is
        # rejected for that reason.
        return str(int(cell)) if abs(cell) < 2**53 else f"{cell:.16e}"
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return str(cell).strip()
