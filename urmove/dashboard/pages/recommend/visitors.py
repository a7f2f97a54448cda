"""The made-up visitors."""

from typing import NamedTuple

from urmove.recommend.context import Activity, Device, Profile, State


class Visitor(NamedTuple):
    label: str
    state: State
    profile: Profile
    activity: Activity
    device: Device = "phone"


VISITORS = {
    "tourist": Visitor(
        "A tourist, 67, English", "mobile", Profile(67, "women", "en"), "sightseeing"
    ),
    "student": Visitor(
        "A student, 21, on a laptop", "static", Profile(21, "men"), "working", "laptop"
    ),
    "commuter": Visitor("A commuter, 42", "mobile", Profile(42, "women"), "commuting"),
    "shopper": Visitor("A shopper, 34", "mobile", Profile(34, "men"), "shopping"),
    "friend": Visitor("Someone out with friends, 26", "static", Profile(26, "women"), "leisure"),
}
