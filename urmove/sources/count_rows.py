"""A table of counts, long or wide, as a checked row for each place and interval."""

import zlib
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags, Ints
from urmove.common.clock import DAY_US, HOUR_US, MINUTE_US, NO_TIME
from urmove.common.ids import canonical_ap
from urmove.files.counted import read_counts, read_hours, whole_minutes
from urmove.files.opening import Batch
from urmove.files.times import Times, to_utc_us
from urmove.files.values import Text
from urmove.sources.far_dates import FAR, is_far
from urmove.sources.faults import NOT_A_TIME, id_faults, is_filler
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked, RowChecker
from urmove.sources.words import VALUES
from urmove.store.counts import DAY_MINUTES
from urmove.store.visits import to_labels


class CountChecker(RowChecker):
    """Its rows have the columns of store/counts.py, but for those that need the whole file."""

    def _check(self, batch: Batch, report: ImportReport) -> Checked:
        layout = self.layout
        columns, headings = layout.columns(batch), layout.headings
        time_role = "start" if "start" in layout.roles else "date"
        written = Text.of(dict(zip(layout.roles, batch.columns, strict=False))[time_role])
        cells = list(
            zip(batch.columns, (layout.header[at] for at in layout.positions), strict=True)
        )
        filler = is_filler(cells, written, headings[time_role])
        is_total = written.is_any_case_of(*VALUES["total"])
        start, minutes, faults = self._intervals(columns)
        start_us = to_utc_us(start, self.clock.log_zone or self.clock.zone)
        if "ap" in columns:
            faults |= id_faults("place", Text.of(columns["ap"]))
        if self.believable is not None:
            faults[FAR] = is_far(start_us, start_us, self.believable)
        keep = report.screen(self, batch, filler | is_total, faults)
        report.rows_read += int((~filler).sum()) + len(batch.damaged)
        report.rows_kept += int(keep.sum())
        report.tally("a total of other rows, so left out", is_total)

        good = np.flatnonzero(keep)
        place: Ints
        if counters := layout.count_form.counters:
            ids = pa.array([layout.header[at] for at in counters], pa.string())
            place, row = np.repeat(np.arange(len(ids)), len(good)), np.tile(good, len(ids))
            counted = batch.columns[len(layout.roles) :]
        else:
            named = Text.of(columns["ap"]).only(good)
            ids, place, row, counted = named.values, named.index, good, [columns["count"]]
        keys = canonical_ap(ids).dictionary_encode()
        table = pa.table(
            {
                "ap": to_labels(np.asarray(keys.indices)[place], keys.dictionary),
                "direction": _directions(columns, len(keep))[row],
                "start": start.us[row],
                "start_is_utc": start.is_utc[row],
                "minutes": minutes.astype(np.int16)[row],
                "count": np.concatenate([read_counts(column)[good] for column in counted]),
                "line": batch.lines[row],
            }
        )
        return Checked(table, batch, keep, (start_us[good], start_us[good]))

    def _intervals(self, columns: Mapping[str, pa.Array]) -> tuple[Times, Ints, dict[str, Flags]]:
        """Each row's start, its length in minutes or 0 if it states none, and the faults."""
        roles, headings = self.layout.roles, self.layout.headings
        start = self.clock.read(columns["start"], headings.get("start") or headings["date"])
        is_unread, has_start = start.unreadable, start.us != NO_TIME
        minutes: Ints = np.zeros(len(start.us), np.int64)
        if "hour" in roles:
            minute, minutes = read_hours(columns["hour"])
            if "end" in roles:
                apart = np.nan_to_num(
                    (read_hours(columns["end"])[0] - minute - 1) % DAY_MINUTES + 1
                )
                minutes = whole_minutes(apart.astype(np.int64))
            minute = minute - 60 * self.layout.count_form.hours_are_ends
            is_unread = is_unread | np.isnan(minute)
            start.us[has_start] += np.nan_to_num(minute[has_start]).astype(np.int64) * MINUTE_US
        elif "start" not in roles:
            minutes[:] = DAY_MINUTES
        elif "end" in roles:
            end = self.clock.read(columns["end"], headings["end"])
            apart_us = np.where(has_start & (end.us != NO_TIME), end.us - start.us, 0)
            # On the wall clock, an interval is an hour out when the clocks change.
            zone = self.clock.log_zone or self.clock.zone
            elapsed_us = to_utc_us(end, zone) - to_utc_us(start, zone)
            is_odd = (apart_us != 0) & ((apart_us < 0) | (apart_us > HOUR_US))
            apart_us = np.where(is_odd & (elapsed_us > 0), elapsed_us, apart_us)
            minutes = whole_minutes(-(-apart_us // MINUTE_US))
            minutes[np.abs(apart_us - DAY_US) <= HOUR_US + MINUTE_US] = DAY_MINUTES
        faults = {
            f"its time {NOT_A_TIME}": is_unread,
            "it has no time": ~has_start,
            "it ends before it starts": minutes < 0,
            "its interval is over an hour, and is not a day": (minutes > 60)
            & (minutes != DAY_MINUTES),
        }
        return start, minutes, faults


def _directions(columns: Mapping[str, pa.Array], rows: int) -> Ints:
    if "direction" not in columns:
        return np.zeros(rows, np.uint32)
    text = Text.of(columns["direction"])
    keys = [zlib.crc32(value.casefold().encode()) for value in text.values.to_pylist()]
    return np.array(keys, np.uint32)[text.index]
