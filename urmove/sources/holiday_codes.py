"""The code that says whose public holidays a workspace keeps."""

lazy import holidays

from urmove.errors import UrmoveError

NO_HOLIDAYS = "none"


def checked_holidays(code: str) -> str:
    """Give the code as the `holidays` package spells it, like "NZ" or "NZ-AUK", or "none"."""
    if (given := str(code).strip()).lower() == NO_HOLIDAYS:
        return NO_HOLIDAYS

    country, _, part = given.replace("_", "-").partition("-")
    try:
        calendar = holidays.country_holidays(country.upper())
    except NotImplementedError, TypeError:
        raise UrmoveError(
            f"No holidays are known for {given!r}. Give a country's code like NZ, a country and "
            f"a region like NZ-AUK, or {NO_HOLIDAYS}."
        ) from None
    if not part:
        return calendar.country
    parts = {name: name for name in calendar.subdivisions} | calendar.subdivisions_aliases
    for name, own_code in parts.items():
        if name.casefold() == part.casefold():
            return f"{calendar.country}-{own_code}"
    known = ", ".join(calendar.subdivisions)
    raise UrmoveError(
        f"No holidays are known for a region {part!r} of {calendar.country}. "
        + (f"Its regions are {known}." if known else f"Give just {calendar.country}.")
    )
