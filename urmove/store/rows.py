"""The columns of stored rows that only some logs have. A table leaves out those that it lacks."""

from enum import IntEnum

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints

LOTS = 12  # it divides evenly among two, three, four or six places


class Event(IntEnum):
    """What a row says about its session. An event's own time is the row's end."""

    NONE = 0  # the row is a whole session, or a sighting
    START = 1
    UPDATE = 2  # the row's start is when it says that its session began
    STOP = 3
    BARE_UPDATE = 4  # it does not say when its session began, so its start is its own time
    BARE_STOP = 5


# In each of these, 0 means that the row does not say.
OPTIONAL_COLUMNS = {
    "event": np.int8,
    # A number below LOTS, from the user's id. It settles ties the same way in every workspace.
    "lot": np.int8,
    "signal": np.int8,  # in dBm
    "session": np.int32,  # a keyed hash of the session's id
}


def place_columns(table: pa.Table) -> list[str]:
    """A trip has a `destination`, and its `ap` is its origin."""
    return [name for name in ("ap", "destination") if name in table.column_names]


def optional_columns(table: pa.Table) -> dict[str, Ints]:
    """Read those of the optional columns that the table has."""
    return {
        name: table[name].fill_null(0).to_numpy()
        for name in OPTIONAL_COLUMNS
        if name in table.column_names
    }
