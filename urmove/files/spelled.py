"""Dates and durations in words of four languages, rewritten in the forms that `times` reads."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Floats

_MONTHS = [
    "jan january janv janvier ene enero januar jän jänner",
    "feb february fév févr février fev fevr fevrier febrero februar",
    "mar march mars marzo mär mrz märz",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juin junio juni",
    "jul july juil juill juillet julio juli",
    "aug august aoû août aou aout ago agosto",
    "sep sept september septembre septiembre",
    "oct october octobre octubre okt oktober",
    "nov november novembre noviembre",
    "dec december déc décembre decembre dic diciembre dez dezember",
]
_MONTH_OF = {word: str(n) for n, words in enumerate(_MONTHS, 1) for word in words.split()}

_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?P<month>\pL+)\.?"
_YEAR = r"(?P<year>\d{4})"
_TIME = r"(?P<time>\d{1,2}[:h]\d\d.*)"
_DATES = [
    rf"^{_DAY}[-/ ]*{_MONTH}[-/, ]*(?P<year>\d{{4}}|\d\d)[:, ]+{_TIME}$",
    rf"^{_MONTH}[-/ ]+{_DAY}[-/, ]+{_YEAR}[, ]+{_TIME}$",
    rf"^{_MONTH} +{_DAY} +{_TIME} {_YEAR}$",
    rf"^{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}[T, ]+{_TIME}$",
]
_DATE_NOISE = {
    r"[\x{a0}\x{202f}]": " ",
    # "mar." is Tuesday only where a day and a month's name follow.
    r"^(?:le )?(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mardi|mer|jeu|ven|sam|dim)[a-z]*\.?,? +)?": "",
    r"^mar\.? (\d{1,2}(?:er)? \pL|\d+/)": r"\1",
    r" (?:at|à|a las?|a|-|of|de|um|@) ": " ",
    r" Uhr$": "",
    r"(\d) h (\d)": r"\1h\2",
    r" \([^)]*\)$": "",  # JavaScript names the zone after its offset
    r"^((?:19|20)\d\d)(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(\d\d)($|\D)": r"\1-\2-\3 \4:\5:\6\7",
}
_DURATION_WORDS = {
    r"(\d),(\d)": r"\1.\2",  # pandas drops commas
    r" (?:and|et|y|und) ": " ",
    r"(\d) *(?:jours?|j|days?|d[ií]as?|tage?|d)(\d|\b)": r"\1 days \2",
    r"(\d) *(?:heures?|hours?|hrs?|horas?|stunden?|std)(\d|\b)": r"\1h\2",
    r"(\d) *(?:minute[sn]?|minutos?|mins?|mn)(\d|\b)": r"\1min\2",
    r"(\d) *(?:seconde?s?|secs?|segundos?|seg|sekunden?|sek)\b": r"\1s",
    r"(\d) *h *(\d\d)$": r"\1h\2min",
    r"(\d)min *(\d\d)$": r"\1min\2s",
}


def numeric_dates(values: pa.Array) -> pa.Array:
    """'Sat, 17 Oct 2015 16:05' gives '2015-10-17 16:05'. What is not understood stays so."""
    values = _rewritten(values, _DATE_NOISE)
    for pattern in _DATES:
        found = pc.extract_regex(values, f"(?i){pattern}")
        if found.null_count == len(found):
            continue
        year, month, day, time = (
            pc.struct_field(found, p) for p in ("year", "month", "day", "time")
        )
        year = pc.replace_substring_regex(year, r"^(\d\d)$", r"20\1")
        month = pa.array(_MONTH_OF.values()).take(
            pc.index_in(pc.utf8_lower(month), pa.array([*_MONTH_OF]))
        )
        date = pc.binary_join_element_wise(year, month, day, "-")
        values = pc.coalesce(pc.binary_join_element_wise(date, time, " "), values)
    return values


def spelled_seconds(values: pa.Array) -> Floats:
    """Read durations such as '1 h 30' as seconds; NaN for what is not a length of time."""
    is_iso = pc.starts_with(values, "P")
    words = pc.if_else(is_iso, values, _rewritten(pc.utf8_lower(values), _DURATION_WORDS))
    return np.asarray(pd.to_timedelta(words.to_pandas(), errors="coerce").dt.total_seconds())


def _rewritten(values: pa.Array, rules: dict[str, str]) -> pa.Array:
    for pattern, replacement in rules.items():
        values = pc.replace_substring_regex(values, f"(?i){pattern}", replacement)
    return values
