"""Times of day whose date is in another column."""

import pyarrow as pa
import pyarrow.compute as pc

from urmove.files.values import Text

TIME_OF_DAY = r"^\d{1,2} ?[:h] ?\d\d($|[^\d])"


def with_date(times: pa.Array, dates: pa.Array) -> pa.Array:
    """Join times of day to their dates. A time that has a date of its own keeps it."""
    if pa.types.is_timestamp(times.type):
        return times
    of_day = Text.of(times)
    days = Text.of(dates)
    day = pc.replace_substring_regex(days.values, r"[ T]00:00(:00(\.0+)?)?Z?$", "")
    day = pc.replace_substring_regex(day, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    whole = pc.binary_join_element_wise(day.take(days.index), of_day.by_row(), " ")
    return pc.if_else(of_day.matches(TIME_OF_DAY), whole, of_day.by_row())
