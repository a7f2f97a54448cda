"""Ending every open session at some places, as when their controller restarts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.clock import NO_TIME
from urmove.files.times import Times
from urmove.sources.intervals import Intervals, stored_intervals_us, with_intervals
from urmove.store.layout import LIVE, rows_group
from urmove.store.rows import Event, optional_columns
from urmove.store.transaction import changing
from urmove.workspace import Workspace

_STOPS = [Event.STOP, Event.BARE_STOP]


class Ending(NamedTuple):
    places: list[str]  # as the stored rows spell them
    time_us: int
    silence_us: int  # A session that has not been heard of for longer is over already.


def stops_of_open_sessions(city: Workspace, endings: Sequence[Ending]) -> pa.Table | None:
    """Make a stop event, as it is stored, for each live session that the endings close."""
    from_us = min(ending.time_us - ending.silence_us for ending in endings)
    parts = []
    # The lock keeps another change from deleting the files while they are read.
    with changing(city.path, lambda: None) as change:
        zone = change.manifest.zone
        for name in change.manifest.names(rows_group(LIVE)):
            rows = change.tables[name]
            if (event := optional_columns(rows).get("event")) is not None:
                is_recent = stored_intervals_us(rows, zone)[1] >= from_us
                parts.append(rows.filter(is_recent & (event != Event.NONE)))
    if not sum(map(len, parts)):
        return None
    rows = pa.concat_tables(parts, promote_options="default")
    start_us, time_us = stored_intervals_us(rows, zone)
    optional = optional_columns(rows)
    events = pd.DataFrame(
        {
            "user": rows["user"].to_numpy(),
            "ap": rows["ap"].cast(pa.string()).to_pandas(),
            "session": optional.get("session", 0),
            "is_stop": np.isin(optional["event"], _STOPS),
            "time_us": time_us,
        }
    ).sort_values(["time_us", "is_stop"], kind="stable")

    end_us_of_row: dict[int, int] = {}
    for ending in endings:
        for row in _last_events_of_open_sessions(events, ending):
            end_us_of_row.setdefault(row, ending.time_us)
    if not end_us_of_row:
        return None
    last, end_us = np.array(list(end_us_of_row.items())).T
    is_bare = optional["event"][last] == Event.BARE_UPDATE
    stops = Intervals(
        Times.instants(np.where(is_bare, end_us, start_us[last])),
        Times.instants(end_us),
        np.full(len(last), NO_TIME),
        np.where(is_bare, Event.BARE_STOP, Event.STOP).astype(np.int8),
    )
    stops.work_out(zone)
    return with_intervals(rows.take(last).combine_chunks(), stops)


def _last_events_of_open_sessions(events: pd.DataFrame, ending: Ending) -> list[int]:
    """A device is in the session of its last start or update, unless a stop has followed that."""
    before = events[events["time_us"] <= ending.time_us]
    theirs = before[before["user"].isin(before.loc[before["ap"].isin(ending.places), "user"])]
    heard = theirs[~theirs["is_stop"]].drop_duplicates("user", keep="last")
    is_open = heard.index.isin(theirs.drop_duplicates(["user", "session"], keep="last").index)
    is_recent = heard["time_us"] >= ending.time_us - ending.silence_us
    return list(heard.index[is_open & is_recent & heard["ap"].isin(ending.places)])
