"""What the recommender has learnt, in an SQLite file in the workspace.

It holds sums for each service, and the ids of recent feedback: no user, place or time.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats
from urmove.errors import UnavailableError, UrmoveError
from urmove.recommend.features import FEATURES

FILE = "recommender.sqlite"
FEEDBACK_WITHIN_S = 7 * 24 * 3600
_SCHEMA = """
    create table if not exists about (features text primary key);
    create table if not exists learnt (service text primary key, category text, sums blob);
    create table if not exists answered (id text primary key, at_s integer) without rowid;
    create index if not exists answered_at on answered (at_s);
"""


class Learnt(NamedTuple):
    service: str
    category: str
    gram: Floats  # XᵀX
    rewarded: Floats  # Xᵀr


class FeedbackStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE

    def read(self) -> list[Learnt]:
        """Read what was learnt of each service."""
        if not self._path.exists():
            return []
        with self._open() as book:
            rows = book.execute("select service, category, sums from learnt").fetchall()
        sums = [_sums(blob) for *_, blob in rows]
        return [Learnt(row[0], row[1], of[:-1], of[-1]) for row, of in zip(rows, sums, strict=True)]

    def note_feedback(
        self, id_: str, service: str, category: str, features: Floats, reward: float
    ) -> bool:
        """Store an answer. Returns False and stores nothing if this id was already answered."""
        now_s = int(time.time())
        with self._open() as book:
            book.execute("delete from answered where at_s < ?", [now_s - FEEDBACK_WITHIN_S - 86400])
            # The time is rounded down to the day, so that it cannot be matched with the log.
            answer = id_, now_s - now_s % 86400
            if not book.execute("insert or ignore into answered values (?, ?)", answer).rowcount:
                return False
            sums = np.outer([*features, reward], features)
            for (blob,) in book.execute("select sums from learnt where service = ?", [service]):
                sums += _sums(blob)
            row = service, category, sums.astype("<f8").tobytes()
            book.execute("insert or replace into learnt values (?, ?, ?)", row)
        return True

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as book, book:
                if not book.execute(
                    "select 1 from sqlite_master where name = 'answered_at'"
                ).fetchone():
                    book.executescript(_SCHEMA)
                stored = book.execute("select features from about").fetchone()
                if stored is None:
                    book.execute("insert or ignore into about values (?)", [" ".join(FEATURES)])
                elif stored[0].split() != FEATURES:
                    raise UrmoveError(f"{self._path} is from a later urmove. Upgrade urmove.")
                yield book
        except sqlite3.Error as error:
            raise UnavailableError(f"Could not use {self._path}: {error}.") from error


def _sums(blob: bytes) -> Floats:
    return np.frombuffer(blob, "<f8").reshape(len(FEATURES) + 1, len(FEATURES))
