"""A stored summary of the rows, so that adding to a workspace need not read its whole history.

Deriving everything writes it, and a small import adds to it. Live batches leave it as it is, and
their tables are read beside it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints, run_starts
from urmove.common.clock import NO_TIME
from urmove.pipeline.cleaning import latest_stated
from urmove.pipeline.visiting import PROFILES
from urmove.store.tables import Tables
from urmove.store.transaction import Transaction

SUMMARY = "summary/"
_PEOPLE = f"{SUMMARY}people"


@dataclass
class People:
    """Who is in some rows, and what each last said of themselves."""

    users: Ints  # pseudonyms, in order
    stated: dict[str, tuple[Ints, Ints]]  # each one's latest value, and its time

    def find(self, users: Ints) -> tuple[Ints, Ints]:
        """Which of these users it has, and where."""
        at = np.searchsorted(self.users, users, "left")
        which = np.flatnonzero(at < np.searchsorted(self.users, users, "right"))
        return which, at[which]


class Extent(NamedTuple):
    """What tells whether a table of rows can matter to later ones."""

    latest_us: int  # of its starts and its stated ends
    has_events: bool


class Summary(NamedTuple):
    people: dict[str, People]  # by the name of its table; a user may be in several
    aps: pa.Array  # the place ids in the rows
    extents: dict[str, Extent]  # of the tables that it covers, by their names under "rows/"


def extent_of(start_us: Ints, end_us: Ints, events: Ints | None) -> Extent:
    latest_us = max(start_us.max(initial=NO_TIME), end_us.max(initial=NO_TIME))
    return Extent(int(latest_us), events is not None and bool(events.any()))


def joined(parts: list[People]) -> People:
    """The parts may share users, and need not be in order."""
    everyone = np.concatenate([part.users for part in parts])
    order = np.argsort(everyone, kind="stable")
    is_first = run_starts(everyone[order])
    user, count = np.cumsum(is_first) - 1, int(is_first.sum())
    stated = {}
    for name in PROFILES:
        values, times_us = (
            np.concatenate([part.stated[name][column] for part in parts])[order]
            for column in (0, 1)
        )
        is_shared = count < len(everyone)
        stated[name] = (
            latest_stated(user, times_us, values, count) if is_shared else (values, times_us)
        )
    return People(everyone[order][is_first], stated)


def add_people(change: Transaction, new: People, stored: Mapping[str, People]) -> None:
    """Merge them only with tables of about their size, so that the largest is seldom rewritten."""
    for name in sorted(stored, key=lambda name: len(stored[name].users)):
        if len(stored[name].users) > 2 * len(new.users):
            break
        new = joined([stored[name], new])
        del change.manifest.tables[name]
    columns = {"user": new.users}
    for name, (values, times_us) in new.stated.items():
        columns |= {name: values, f"{name}_us": times_us}
    options = {"compression": "none", "use_dictionary": PROFILES, "write_statistics": False}
    change.append(_PEOPLE, pa.table(columns), **options)


def store_coverage(change: Transaction, aps: pa.Array, extents: Mapping[str, Extent]) -> None:
    """Store the place ids and the extents of all the tables of rows whose people were added."""
    change.put(f"{SUMMARY}places", pa.table({"ap": aps.unique().sort()}))
    rows = [{"name": name, **extents[name]._asdict()} for name in sorted(extents)]
    change.put(f"{SUMMARY}tables", pa.Table.from_pylist(rows))


def read_summary(tables: Tables) -> Summary:
    """It covers no table if the workspace has none."""
    people = {name: _as_people(tables[name]) for name in tables if name.startswith(_PEOPLE)}
    if not people:
        return Summary({}, pa.array([], pa.string()), {})
    extents = {row.pop("name"): Extent(**row) for row in tables[f"{SUMMARY}tables"].to_pylist()}
    return Summary(people, tables[f"{SUMMARY}places"]["ap"].combine_chunks(), extents)


def _as_people(table: pa.Table) -> People:
    stated = {name: (table[name].to_numpy(), table[f"{name}_us"].to_numpy()) for name in PROFILES}
    return People(table["user"].to_numpy(), stated)
