"""A stored summary of the rows, so that adding to a workspace need not read its whole history.

Every import writes it. Live batches leave it as it is, and their tables are read beside it.
"""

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
    people: People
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


def store_summary(change: Transaction, summary: Summary) -> None:
    columns = {"user": summary.people.users}
    for name, (values, times_us) in summary.people.stated.items():
        columns |= {name: values, f"{name}_us": times_us}
    options = {"compression": "snappy", "use_dictionary": PROFILES, "write_statistics": False}
    change.put(f"{SUMMARY}people", pa.table(columns), **options)
    change.put(f"{SUMMARY}places", pa.table({"ap": summary.aps.unique().sort()}))
    rows = [{"name": name, **summary.extents[name]._asdict()} for name in sorted(summary.extents)]
    change.put(f"{SUMMARY}tables", pa.Table.from_pylist(rows))


def read_summary(tables: Tables) -> Summary | None:
    if f"{SUMMARY}people" not in tables:
        return None
    people = tables[f"{SUMMARY}people"]
    stated = {name: (people[name].to_numpy(), people[f"{name}_us"].to_numpy()) for name in PROFILES}
    extents = {row.pop("name"): Extent(**row) for row in tables[f"{SUMMARY}tables"].to_pylist()}
    aps = tables[f"{SUMMARY}places"]["ap"].combine_chunks()
    return Summary(People(people["user"].to_numpy(), stated), aps, extents)
