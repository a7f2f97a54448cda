"""Bringing a workspace from an earlier format to this one. It is read as it is until it changes."""

import time

import numpy as np

from urmove.common.clock import DAY_US, NO_TIME
from urmove.files.times import Times
from urmove.pipeline.visiting import replace_rows
from urmove.sources.far_dates import FAR_DAYS
from urmove.sources.intervals import stored_intervals, with_intervals
from urmove.store.adoption import history_of
from urmove.store.manifest import FORMAT
from urmove.store.transaction import Transaction


def upgrade(change: Transaction) -> bool:
    """Whether it was of an earlier format. The caller must then derive everything again.

    Format 1 cut every row to 24 h, and so kept ends such as 2099-12-31 as they were written. Rows
    are now kept whole, so an end that is in the future, or years after its start, is taken away.
    """
    history_of(change.manifest, change.folder)
    if change.manifest.format == FORMAT:
        return False
    zone, now_us = change.manifest.zone, time.time_ns() // 1000
    for name in change.manifest.names("rows/"):
        rows = change.tables[name]
        times = stored_intervals(rows, zone)
        latest_us = np.minimum(times.start_us + FAR_DAYS * DAY_US, now_us)
        if (is_open := (times.end_us != NO_TIME) & (times.end_us > latest_us)).any():
            times.reopen(is_open, Times.none(len(rows)), zone)
            replace_rows(change, name, with_intervals(rows, times))
    change.manifest.format = FORMAT
    return True
