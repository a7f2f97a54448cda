"""What a workspace's people and places are called, which follows from the kind of its data."""

from typing import NamedTuple

from urmove.store.manifest import Manifest


class Words(NamedTuple):
    kind: str  # "wifi", "trips" or "counts"
    person: str
    people: str
    place: str
    counted: str  # what its series counts
    move: str = "move"

    @property
    def moves(self) -> str:
        return f"{self.move}s"

    def of_people(self, count: float) -> str:
        return f"{count:,.0f} {self.person if round(count) == 1 else self.people}"


PEOPLE = Words("wifi", "person", "people", "access point", "people")
DEVICES = Words("wifi", "device", "devices", "access point", "devices")
RIDERS = Words("trips", "rider", "riders", "station", "departures and arrivals", "trip")
PASSERS_BY = Words("counts", "passer-by", "passers-by", "counter", "passers-by")


def words_for(manifest: Manifest, of: str | None = None) -> Words:
    """`of` is "counts" for the counters of a workspace that also has a log."""
    if of == "counts" or (manifest.counters and not manifest.has_log and of != "log"):
        return PASSERS_BY
    is_of_trips, is_of_devices = manifest.has_trips, manifest.has_device_ids
    if manifest.kept and not manifest.has_log:
        is_of_trips, is_of_devices = manifest.kept.is_of_trips, manifest.kept.is_of_devices
    if is_of_trips:
        return RIDERS
    return DEVICES if is_of_devices else PEOPLE
