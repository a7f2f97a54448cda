"""Calendar months as periods."""

from datetime import date, timedelta

from urmove.errors import UrmoveError

_DAY = timedelta(days=1)


def last_month(first: date, last: date) -> tuple[date, date]:
    """Give the ends of the last month that is over by `last`, or else all the days."""
    month_end = (last + _DAY).replace(day=1) - _DAY
    return (month_end.replace(day=1), month_end) if month_end >= first else (first, last)


def month_limits(month: str, days: tuple[date, date]) -> tuple[str, str]:
    """Give the start and the end of a month like "2024-03", or of the "last" one of `days`."""
    if month == "last":
        first, last = last_month(*days)
        return str(first), str(last + _DAY)
    try:
        first = date.fromisoformat(f"{month}-01")
        return str(first), str((first + 31 * _DAY).replace(day=1))
    except ValueError, OverflowError:
        raise UrmoveError(f"A month is like 2024-03, or 'last', not {month!r}.") from None
