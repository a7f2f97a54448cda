"""Columns that wait on the disk between the stages of an import, sorted into numbered slots.

One task makes a spill, and each task of the next stage reads a few slots of every one.
"""

import errno
from collections.abc import Mapping, Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from urmove.common.arrays import Ints, blocks, group_order

type Columns = Mapping[str, NDArray[Any]]
type Records = NDArray[np.void]  # moving a whole row costs little more than moving one value

_BLOCK_ROWS = 8192


class Spill(NamedTuple):
    path: str
    kind: np.dtype[np.void]  # of its records
    slots: Ints  # those in use
    edges: Ints  # where each one's rows begin, and where the last one's end

    def between(self, first_slot: int, after_slot: int) -> Spill:
        first, after = self.slots.searchsorted([first_slot, after_slot])
        return Spill(self.path, self.kind, self.slots[first:after], self.edges[first : after + 1])

    @property
    def size(self) -> int:
        return int(self.edges[-1] - self.edges[0])


def spill(folder: Path, columns: Columns, row: Ints | None, slot: Ints) -> Spill:
    """Write columns to a scratch file, sorted by slot.

    Row `row[i]` goes into slot `slot[i]`, so one row can go into several slots. If `row` is None,
    `slot` has one entry for each row.
    """
    kind = np.dtype([(name, values.dtype) for name, values in columns.items()])
    order = group_order(slot) if row is None else row[group_order(slot)]
    records = np.empty(len(next(iter(columns.values()))), kind)  # so that a slot is one read
    for block in blocks(len(records), _BLOCK_ROWS):
        for name, values in columns.items():
            records[name][block] = values[block]
    path = folder / token_hex(8)
    with path.open("wb") as file:
        for block in blocks(len(order), _BLOCK_ROWS):
            file.write(records.take(order[block]).view(np.uint8).data)
    least = slot.min() if len(slot) else 0
    counts = np.bincount(slot - least)
    slots = np.flatnonzero(counts)
    return Spill(str(path), kind, slots + least, np.append(0, counts[slots].cumsum()))


def read(spills: Sequence[Spill]) -> Records:
    """Read the spills' records end to end, with zeros for any column that a spill lacks."""
    kinds = dict.fromkeys(each.kind for each in spills)
    kind = np.dtype(list({name: of[name] for of in kinds for name in of.names or ()}.items()))
    records = np.empty(sum(each.size for each in spills), kind)
    done = 0
    for each in (each for each in spills if each.size):
        room = records[done : done + each.size]
        done += each.size
        if each.kind == kind:
            _read_into(room, each)
        else:
            own = np.empty(each.size, each.kind)
            _read_into(own, each)
            room.view(np.uint8)[:] = 0
            room[list(each.kind.names or ())] = own
    return records


def _read_into(records: Records, spill: Spill) -> None:
    with Path(spill.path).open("rb") as file:
        file.seek(spill.edges[0] * spill.kind.itemsize)
        if file.readinto(records.view(np.uint8).data) < records.nbytes:
            raise OSError(errno.EIO, "A scratch file was cut short", spill.path)


def unpack(records: Records) -> Columns:
    kind = records.dtype
    columns = {name: np.empty(len(records), kind[name]) for name in kind.names or ()}
    for block in blocks(len(records), _BLOCK_ROWS):
        for name, values in columns.items():
            values[block] = records[name][block]
    return columns
