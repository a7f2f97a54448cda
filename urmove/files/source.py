"""What every form of file gives: a header, and batches of columns."""

import csv
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.errors import UrmoveError

# A function that says what a heading means to the caller: the name of something that it needs,
# DETAIL, or "" for nothing.
type TopicOf = Callable[[str], str]
DETAIL = "detail"

LINES_BEFORE_HEADER = 50
SAMPLE_ROWS = 20_000
PYTHON_BATCH_ROWS = 100_000  # for forms whose values are each a Python object
# A date, a time of day, a MAC or e-mail address, a coordinate, or a number that is not a year.
_VALUE = re.compile(
    r"\d[-/.]\d+[-/.]\d|\d[:h]\d\d|\b\w\w[:-]\w\w[:-]|\w@\w|\d\.\d{3}|^\W*(?!(19|20)\d\d$)\d[\d.,]*$"
)
_UNREADABLE = OSError, pa.ArrowException, UnicodeError, LookupError, csv.Error
_BAD_ZIP = zipfile.BadZipFile, zlib.error, EOFError


@dataclass
class Batch:
    columns: list[pa.Array]
    lines: Ints  # of each row in its source, from 1
    share_read: float
    damaged: list[tuple[int, str]] = field(default_factory=list)  # line and reason
    part: str = ""  # of a source that has several, such as a sheet


# A piece reads one batch when it is called. It can be sent to another process to be read there.
type Piece = Callable[[], Batch]


class Source(ABC):
    name: str
    header: list[str]
    unit = "row"
    in_degrees = False  # whether the file's own coordinate system has been applied
    path: Path | None = None
    is_in_folder = False  # whether it was found in a folder that the user gave
    header_row: int | None = None  # from 1, in the forms in which a title may stand above it
    shared_columns: frozenset[int] = frozenset()  # those given once for a whole list of rows

    @abstractmethod
    def batches(self, columns: list[int]) -> Iterator[Batch]:
        """The columns at these positions of the header."""

    def pieces(self, columns: list[int]) -> Iterator[Piece]:
        """Give the same batches as functions, leaving them as much of the reading as possible."""
        return (partial(replace, batch) for batch in self.batches(columns))

    def sample(self) -> Batch | None:
        """At least the first SAMPLE_ROWS rows, if it has that many, of the plain columns."""
        return next(self.batches(self.plain_columns()), None)

    def plain_columns(self) -> list[int]:
        """Give the positions of the columns that are not lists or records."""
        return list(range(len(self.header)))


def is_value(cell: str) -> bool:
    """Whether a cell looks like data, and not like a heading."""
    return bool(_VALUE.search(cell.strip('" \n')))


def count_headings(names: Iterable[str], topic_of: TopicOf) -> int:
    return sum(1 for name in names if topic_of(name))


def find_header(top: list[list[str]], topic_of: TopicOf) -> int:
    """Which of a table's first rows is its header, from 1.

    A header is as wide as the rows under it, which a title is not, and has words where they have
    values. Known headings help, and the first row wins a tie.
    """
    filled = [[cell for cell in row if cell.strip('" \n\ufeff')] for row in top]
    scores: list[float] = []
    for number, cells in enumerate(filled):
        width = min(len(cells), max(map(len, filled[number + 1 :]), default=0) or len(cells))
        words = [cell for cell in cells if not is_value(cell)]
        score = 2 * width - 4 * (len(cells) - len(words)) if cells else -np.inf
        could_lead = score + len(words) > max(scores, default=-np.inf)  # looking up words is slow
        scores.append(score + (count_headings(words, topic_of) if could_lead else 0))
    best = int(np.argmax(scores))
    is_data = any(map(is_value, filled[best])) and not count_headings(filled[best], topic_of)
    return 1 if is_data else best + 1  # a file with no header begins with its first row


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, *_BAD_ZIP, *errors) as error:
        raise UrmoveError(f"Could not read {path}: {error}") from error
