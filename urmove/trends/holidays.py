"""Public holidays, for the country that the places are in or the one that was given."""

from functools import lru_cache

import numpy as np
lazy import holidays
lazy from babel.core import get_global
lazy from tzfpy import get_tz

from urmove.common.arrays import Flags, Ints
from urmove.common.clock import weekday_of
from urmove.store.places import Places
from urmove.store.snapshot import Snapshot

SATURDAY, SUNDAY, HOLIDAY = 5, 6, 7


class Calendar:
    """Days are counted from 1970 on the workspace's clock."""

    def __init__(self, region: str | None) -> None:
        self.region = region  # like "NZ" or "NZ-AUK"

    @staticmethod
    def of(snapshot: Snapshot, places: Places) -> Calendar:
        manifest = snapshot.manifest
        if manifest.holidays:
            return Calendar(None if manifest.holidays.lower() == "none" else manifest.holidays)
        zone = manifest.timezone
        if manifest.timezone_given and places.on_map.any():  # It may be a neighbour's, or UTC.
            zone = get_tz(*np.nanmedian(places.lon_lat, axis=0)) or zone
        return Calendar(_country_of(zone))

    def names(self, days: Ints) -> list[str | None]:
        years = days.astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
        pairs = zip(days.tolist(), years.tolist(), strict=True)
        return [_holidays(self.region, year).get(day) for day, year in pairs]

    def is_holiday(self, days: Ints) -> Flags:
        return np.array([name is not None for name in self.names(days)], bool)

    def weekdays(self, days: Ints) -> Ints:
        """Give each day's weekday, or HOLIDAY."""
        return np.where(self.is_holiday(days), HOLIDAY, weekday_of(days))


def _country_of(zone: str) -> str | None:

    country = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone))
    return None if country in (None, "ZZ", "001") else str(country)


@lru_cache(maxsize=256)
def _holidays(region: str | None, year: int) -> dict[int, str]:
    if region is None:
        return {}

    country, _, subdivision = region.partition("-")
    try:
        found = holidays.country_holidays(country, subdivision or None, year, language="en_US")
    except NotImplementedError:  # The package does not know every territory.
        return {}
    return {int(np.datetime64(day).astype(int)): name for day, name in found.items()}
