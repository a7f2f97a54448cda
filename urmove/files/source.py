"""What every form of file gives: a header, and batches of columns."""

import csv
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.errors import UrmoveError

IsHeading: TypeAlias = Callable[[str], bool]

LINES_BEFORE_HEADER = 50
PYTHON_BATCH_ROWS = 100_000  # for forms whose values are each a Python object
_UNREADABLE = OSError, pa.ArrowException, UnicodeError, LookupError, csv.Error
_BAD_ZIP = zipfile.BadZipFile, zlib.error, EOFError


@dataclass
class Batch:
    columns: list[pa.Array]
    lines: Ints  # of each row in its source, from 1
    share_read: float
    damaged: list[tuple[int, str]] = field(default_factory=list)  # line and reason
    part: str = ""  # of a source that has several, such as a sheet


Piece: TypeAlias = Callable[[], Batch]  # which can be sent to another process, and read there


class Source(ABC):
    name: str
    header: list[str]
    unit = "row"
    in_degrees = False  # whether the file's own coordinate system has been applied

    def share_a_date(self, one: int, other: int) -> bool:
        """Whether these two columns are times of day on the same date column."""
        return False

    @abstractmethod
    def batches(self, columns: list[int]) -> Iterator[Batch]:
        """The columns at these positions of the header."""

    def pieces(self, columns: list[int]) -> Iterator[Piece]:
        """The same batches, with as much as can be of the work still to do."""
        return (partial(replace, batch) for batch in self.batches(columns))

    def plain_columns(self) -> list[int]:
        """The positions of those that are not lists or records."""
        return list(range(len(self.header)))


def most_headings(candidates: Iterable[Iterable[str]], is_heading: IsHeading) -> tuple[int, int]:
    """Which candidate is most like a header, the first on a tie, and its number of headings."""
    counts = [sum(map(is_heading, names)) for names in candidates] or [0]
    return counts.index(max(counts)), max(counts)


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, *_BAD_ZIP, *errors) as error:
        raise UrmoveError(f"Could not read {path}: {error}") from error
