"""The hours of a day on the workspace's clock. store/series.py describes their slots."""

from zoneinfo import ZoneInfo

import numpy as np

from urmove.common.arrays import Flags, Ints
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, hour_edges_us, wall_to_utc_us
from urmove.store.series import REPEATED_SLOT, SLOTS


def slot_starts_us(days: Ints, zone: ZoneInfo) -> Ints:
    """Give when each slot of each day begins, or NO_TIME if the day has no such hour."""
    edges_us = hour_edges_us(days, zone)
    length_us = np.diff(edges_us)
    starts_us = np.full((len(days), SLOTS), NO_TIME)
    starts_us[:, :REPEATED_SLOT] = np.where(length_us > 0, edges_us[:, :-1], NO_TIME)
    day, hour = np.nonzero(length_us > HOUR_US)
    starts_us[day, REPEATED_SLOT] = edges_us[day, hour] + HOUR_US
    return starts_us


def clock_hours(starts_us: Ints) -> Ints:
    """Give the hour that the clock shows in each slot of those days."""
    hours = np.tile(np.arange(SLOTS), (len(starts_us), 1))
    is_first_pass = starts_us == starts_us[:, [REPEATED_SLOT]] - HOUR_US
    hours[:, REPEATED_SLOT] = is_first_pass.argmax(axis=1)
    return hours


def follows_skipped_hour(starts_us: Ints) -> Flags:
    follows = np.zeros(starts_us.shape, bool)
    follows[:, 1:REPEATED_SLOT] = starts_us[:, : REPEATED_SLOT - 1] == NO_TIME
    return follows


def midnights_us(days: Ints, zone: ZoneInfo) -> Ints:
    return wall_to_utc_us(days.astype(np.int64) * DAY_US, zone)
