"""Counts, and the intervals that they were counted in, as counters' exports write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Floats, Ints
from urmove.files.values import Text

_CLOCK = r"(?P<{0}hour>\d\d?)(?: ?[:h.] ?(?P<{0}minute>\d\d)?(?::\d\d)?)? ?(?P<{0}half>[ap]m|uhr)?"
HOURS = rf"(?i)^{_CLOCK.format('')}(?: ?(?:-|–|to|à|a|bis) ?{_CLOCK.format('end_')})?$"
_RANGE_AFTER_DATE = r"^(.{6,}[ T]\d\d?:\d\d) ?(?: -|–|- ) ?\d\d?:\d\d$"
_DAY_MINUTES = 24 * 60


def read_counts(column: pa.Array) -> Floats:
    """NaN stands for no data: a blank, a word or a negative number."""
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        counts = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return np.where(np.isfinite(counts) & (counts >= 0), counts, np.nan)
    text = Text.of(column)
    values = pc.utf8_normalize(text.values, "NFKC")  # It gives plain digits and plain spaces.
    values = pc.replace_substring_regex(values, r"[ '’](\d{3})", r"\1")
    for mark in (",", r"\."):
        # Three digits after the mark are thousands, unless other values show it to be a decimal's.
        fraction = rf"^\d+{mark}(\d\d?|\d{{4,}})$|^(0|\d{{4,}}){mark}"
        if not pc.any(pc.match_substring_regex(values, fraction)).as_py():
            is_grouped = pc.match_substring_regex(values, rf"^\d{{1,3}}({mark}\d{{3}})+([.,]\d+)?$")
            values = pc.if_else(is_grouped, pc.replace_substring_regex(values, mark, ""), values)
    values = pc.replace_substring(values, ",", ".")
    is_count = pc.match_substring_regex(values, r"^\+?(\d{1,15}\.?\d*|\.\d+)([eE][-+]?\d\d?)?$")
    counts = pc.if_else(is_count, pc.utf8_ltrim(values, "+"), None).cast(pa.float64())
    return np.asarray(counts.to_numpy(zero_copy_only=False)[text.index])


def read_hours(column: pa.Array) -> tuple[Floats, Ints]:
    """From `6`, `6:15`, `6 pm` or `6:00-6:59`: the minute of the day, and any length in minutes.

    The minute is NaN where it cannot be read, and the length is 0 where none is written.
    """
    text = Text.of(column)
    values = pc.replace_substring_regex(text.values, r"^(\d\d?:\d\d:\d\d)\.0+$", r"\1")
    values = pc.replace_substring_regex(values, r"^(\d\d?)([0-5]\d)$", r"\1:\2")
    parts = pc.extract_regex(values, HOURS)

    def minutes(side: str) -> Floats:
        hour, minute, half = (
            Text.of(pc.utf8_lower(pc.struct_field(parts, side + name)))
            for name in ("hour", "minute", "half")
        )
        hours = hour.numbers()
        hours = np.where(half.is_any("am", "pm"), hours % 12 + 12 * half.is_any("pm"), hours)
        return np.where(hours <= 24, hours * 60 + np.nan_to_num(minute.numbers()), np.nan)

    start, end = minutes(""), minutes("end_")
    length = np.nan_to_num((end - start - 1) % _DAY_MINUTES + 1).astype(np.int64)
    return start[text.index], whole_minutes(length)[text.index]


def whole_minutes(length: Ints) -> Ints:
    """An interval that is written to end at 6:59 ends at 7:00."""
    return np.asarray(length + ((length % 5 == 4) & (length > 5)))


def at_midnight(dates: pa.Array) -> pa.Array:
    """Dates with a time of day, so that they can be read as times."""
    days = Text.of(dates)
    day = pc.replace_substring_regex(days.values, r"[ T]00:00(:00(\.0+)?)?Z?$", "")
    day = pc.replace_substring_regex(day, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    whole = pc.binary_join_element_wise(day, "00:00", " ")
    is_serial = pc.match_substring_regex(day, r"^\d{5}$")  # a spreadsheet's count of days
    whole = pc.if_else(is_serial, pc.binary_join_element_wise(day, "0", "."), whole)
    return pc.if_else(pc.equal(day, ""), "", whole).take(days.index)


def without_ends(times: pa.Array) -> pa.Array:
    """'2024-03-05 06:00 - 06:59' gives '2024-03-05 06:00'. A date alone is its midnight."""
    if pa.types.is_timestamp(times.type):
        return times
    text = Text.of(times)
    values = pc.replace_substring_regex(text.values, _RANGE_AFTER_DATE, r"\1")
    is_date = pc.match_substring_regex(values, r"^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{5})$")
    return pc.if_else(is_date, at_midnight(values), values).take(text.index)
