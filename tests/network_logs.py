"""The log of tests/inputs/networks, and the files that must give the same."""

from tiny_logs import INPUTS

from urmove.common.clock import local_time
from urmove.workspace import stored_state

NETWORKS = INPUTS / "networks"
PLAIN = [
    ("Gare", "09:00:00", "09:10:00"),
    ("Gare", "09:05:00", "09:25:00"),
    ("Mairie", "09:12:00", "09:40:00"),
    ("Parc", "09:30:00", "09:35:00"),
]
_WITH_NO_OPTION = """plain.csv radius_packets.csv detail-20240314 hostapd_events.csv
    mist_sessions.json unifi_polls.json shared_account.csv called_name_ssid.csv called_bare_ssid.csv
    placeholder_id.csv minutes_in_header.csv titled_fr.csv day_apart_fr.csv"""
SAME_AS_PLAIN = [
    *((log, "aps.csv", {}) for log in _WITH_NO_OPTION.split()),
    ("utc_unmarked.csv", "aps.csv", {"log_timezone": "UTC"}),
    ("local_marked_utc.csv", "aps.csv", {"ignore_offsets": True}),
    ("plain.csv", "tables/geo_point.csv", {}),
    ("plain.csv", "tables/wkt.csv", {}),
    ("tables/id_and_mac.log.csv", "tables/id_and_mac.csv", {}),
    ("tables/two_bands.log.csv", "tables/two_bands.csv", {}),
]


def visits(city):
    """The place's name, the start and the end of every visit, in order."""
    level, totals = stored_state(city).level("ap"), city.manifest.totals
    stored = level.visits(totals.first_us, totals.last_us)
    return sorted(
        (level.places.names[place], *(f"{local_time(us, city.timezone):%H:%M:%S}" for us in times))
        for place, *times in zip(stored.place, stored.start_us, stored.end_us, strict=True)
    )


def assert_is_plain(city):
    info = city.info()
    assert visits(city) == PLAIN
    assert (str(city.period[0].date()), info["timezone"]) == ("2024-03-14", "Europe/Paris")
    assert (info["people"], info["moves"], info["not_on_the_map"]) == (2, 2, [])
