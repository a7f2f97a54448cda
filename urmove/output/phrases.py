"""Figures, names and periods as people read them."""

from datetime import date, datetime, time, timedelta
from functools import cache

import pandas as pd
lazy from babel import Locale

from urmove.common.clock import describe_span
from urmove.mobility.filters import GENDER_NAMES, OLDEST, WEEKDAYS, Filter
from urmove.privacy import ABOUT, WITHHELD, WITHHELD_SHARE, Privacy
from urmove.store.visits import MOSTLY_TIMEOUT
from urmove.store.words import Words

SUM_OF_COUNTERS = "The total is a sum over counters: someone who passes two is counted twice."
# In a name like "(GDL-048) Calle Colón +9", the code takes too much room in a matrix or on a map.
LEADING_CODE = r"^\([\w-]*\d\) +(?=[^+])"
_WEEKDAY_GROUPS = {(0, 1, 2, 3, 4): "Monday to Friday", (5, 6): "weekends"}


def count(value: float, privacy: Privacy) -> str:
    """Write a count, or what can be said of it if it is withheld. A mean below 10 has a decimal."""
    if pd.isna(value):
        return privacy.few
    return f"{value:.1f}".removesuffix(".0") if abs(value) < 10 else f"{value:,.0f}"


def groups(counts: pd.Series) -> pd.DataFrame:
    """Give each group's `count` and its `text`: the figure, "about 770" or "withheld"."""
    about = pd.Series(counts.attrs.get(ABOUT, {}), dtype=float)
    counts = counts.reindex(counts.index.union(about.index, sort=False)).astype(float)
    text = counts.map("{:,.0f}".format, na_action="ignore").astype(object)
    text = text.fillna(about.map("about {:,.0f}".format)).fillna("withheld")
    return pd.DataFrame({"count": counts.fillna(about), "text": text})


def languages(counts: pd.Series) -> pd.DataFrame:
    return groups(counts).sort_values("count", ascending=False, kind="stable")


def left_out(flows: pd.DataFrame, privacy: Privacy, words: Words) -> str:
    """Say how much of the movement is on flows that are not listed; else give ""."""
    share, withheld = flows.attrs[WITHHELD_SHARE], flows.attrs[WITHHELD]
    if not share:
        return ""
    which = f"{withheld:,} of {withheld + len(flows):,} flows" if withheld else "Small flows"
    few = privacy.few_of(words.people)
    return f"{which} are left out, with {few}. They hold {percent(share)} of the {words.moves}."


def signed(value: float, text: str) -> str:
    """Put the sign of `value` before `text`, which is its size in words or figures."""
    if value > 0:
        return f"+{text}"
    if value < 0:
        return f"−{text}"
    return text


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.995 <= share < 1 - 1e-6:  # "100%" would say that nothing is left.
        return ">99%"
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def distance(metres: float) -> str:
    return f"{metres:g} m" if metres < 1000 else f"{metres / 1000:g} km"


def shortened(text: str, most_letters: int) -> str:
    return text if len(text) <= most_letters else f"{text[: most_letters - 1].rstrip()}…"


@cache
def language_name(code: str) -> str:

    return str(Locale("en").languages.get(code, code.capitalize()))


def day(when: date) -> str:
    return f"{when:%a} {when.day} {when:%b %Y}"


def days(first: date, last: date) -> str:
    if first == last:
        return day(first)
    same_month = (first.year, first.month) == (last.year, last.month)
    first_day = f"{first:%a} {first.day}" if same_month else day(first)
    return f"{first_day} to {day(last)}"


def period(start: datetime, end: datetime) -> str:
    last = (end - timedelta(microseconds=1)).date()
    if start.time() == end.time() == time():
        return days(start.date(), last)
    if last == start.date():
        end_time = "24:00" if end.date() > last else f"{end:%H:%M}"
        return f"{day(start)}, {start:%H:%M}–{end_time}"
    return f"{day(start)} {start:%H:%M} to {day(end)} {end:%H:%M}"


def hours_kept(where: Filter) -> list[str]:
    parts = []
    if where.weekdays:
        each = ", ".join(f"{WEEKDAYS[weekday]}s" for weekday in where.weekdays)
        parts.append(_WEEKDAY_GROUPS.get(where.weekdays, each))
    if where.minutes:
        start, end = where.minutes
        parts.append("–".join(map(clock, (start, end - 1440 if end > 1440 else end))))
    return parts


def people_kept(where: Filter) -> list[str]:
    parts = [GENDER_NAMES[where.gender]] if where.gender else []
    if where.languages:
        parts.append(f"{' or '.join(map(language_name, where.languages))} speakers")
    if where.ages:
        youngest, oldest = where.ages
        parts.append(f"aged {youngest} {'and over' if oldest == OLDEST else f'to {oldest}'}")
    return parts


def timeout_note(stats: pd.DataFrame | pd.Series, timeout_s: float) -> str:
    """Warn if the durations in these rows of stats are mostly the timeout; else give ""."""
    rows = stats if isinstance(stats, pd.DataFrame) else stats.to_frame().T
    shares = rows["timeout_share"].dropna().astype(float)
    assumed = int((shares > MOSTLY_TIMEOUT).sum())
    if not assumed:
        return ""
    which = (
        "These durations"
        if assumed == len(shares)
        else f"At {assumed:,} of {len(shares):,} places, durations"
    )
    return (
        f"{which} mostly reflect the timeout: a device is taken to stay for "
        f"{describe_span(timeout_s)} after it was last seen."
    )


def visit_length(seconds: float, timeout_share: float) -> str:
    return describe_span(seconds) + (" (mostly timeout)" if timeout_share > MOSTLY_TIMEOUT else "")


def clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"
