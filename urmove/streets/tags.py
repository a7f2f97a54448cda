"""What OpenStreetMap's tags mean to us."""

import re
from typing import NamedTuple

Tags = dict[str, str]


class Walkway(NamedTuple):
    name: str | None
    highway: str
    covered: bool
    penalty: float


def _each[T](value: T, words: str) -> dict[str, T]:
    return dict.fromkeys(words.split(), value)


# A street's centre line is cheapest, though people use its sidewalks: that way everyone who
# goes along a street is counted on one line.
MAIN_PENALTY = 1.2  # the most that such a line costs
_COVERED_PENALTY = 4.0
_OUTLINE_PENALTY = 2.2  # the edge of a square, which joins the ways that end on it
_PENALTIES = {
    **_each(1.0, "trunk primary secondary tertiary pedestrian"),
    **_each(1.1, "residential unclassified living_street road"),
    **_each(1.2, "trunk_link primary_link secondary_link tertiary_link"),
    "busway": 1.2,
    **_each(1.7, "footway path cycleway track bridleway"),
    **_each(2.0, "service platform crossing corridor elevator"),
    "steps": 3.0,
}
_BESIDE_STREETS = ("sidewalk", "crossing")

_STREET_KINDS = {
    **_each("major", "motorway trunk primary secondary"),
    **_each("medium", "tertiary motorway_link trunk_link primary_link secondary_link"),
    **_each("minor", "tertiary_link residential unclassified living_street road pedestrian"),
    **_each("service", "service busway"),
    **_each("path", "footway path cycleway track bridleway steps"),
}
_LINE_KINDS = {
    "highway": _STREET_KINDS,
    "railway": {**_each("rail", "rail light_rail narrow_gauge subway"), "tram": "tram"},
    "waterway": _each("river", "river canal"),
    "natural": {"coastline": "coastline"},
}
_AREA_KINDS = {
    "natural": {"water": "water", **_each("green", "wood scrub heath grassland wetland")},
    "waterway": _each("water", "riverbank dock"),
    "leisure": {**_each("park", "park garden"), **_each("green", "pitch playground golf_course")},
    "landuse": {
        **_each("water", "basin reservoir pond"),
        **_each("green", "grass forest meadow village_green flowerbed"),
        **_each("park", "cemetery recreation_ground allotments"),
    },
    "place": {"square": "square"},
    "amenity": {"marketplace": "square"},
    "highway": _each("paving", "pedestrian footway"),
    "man_made": {"pier": "paving"},
}
_VENUE_KINDS = {
    "railway": _each("stop", "tram_stop station halt subway_entrance"),
    "highway": {"bus_stop": "stop"},
    "amenity": {
        **_each("stop", "bus_station ferry_terminal"),
        **_each("cafe", "cafe bar pub restaurant fast_food food_court ice_cream biergarten"),
        "pharmacy": "shop",
        **_each(
            "other",
            "theatre cinema arts_centre library university college school place_of_worship "
            "marketplace townhall community_centre conference_centre events_venue nightclub "
            "casino music_venue hospital",
        ),
    },
    "tourism": _each("other", "museum gallery hotel hostel attraction zoo aquarium theme_park"),
    "leisure": _each("other", "park garden stadium sports_centre fitness_centre"),
    "place": {"square": "other"},
}
_LOOKUPS = (_LINE_KINDS, _AREA_KINDS, _VENUE_KINDS)

# An object matters if it has one of KEYS, and then only its KEYS and DETAILS are read.
KEYS = sorted({"building", "shop"}.union(*_LOOKUPS))
DETAILS = [
    *("name", "name:en", "opening_hours", "area", "access", "foot", "oneway"),
    *("tunnel", "indoor", "location", "footway", "motorroad"),
]

# The bundled font has Latin, Greek and Cyrillic letters, and punctuation.
_DRAWABLE = re.compile("[\x20-\x7e\xa0-\u052f\u1e00-\u2027\u2116]{1,48}")


def is_area(tags: Tags) -> bool:
    """Whether a closed way is a surface, unlike a roundabout or an island's coastline."""
    if "area" in tags:
        return tags["area"] != "no"
    return "highway" not in tags and _look_up(_LINE_KINDS, tags) is None


def walkway(tags: Tags, *, outline: bool) -> Walkway | None:
    """How a way, or the outline of an area, is walked. None if it is not."""
    highway = tags.get("highway", "")
    if highway not in _PENALTIES or tags.get("foot", tags.get("access")) in ("no", "private"):
        return None
    is_for_vehicles = highway == "busway" or tags.get("motorroad") == "yes"
    if is_for_vehicles and tags.get("foot") not in ("yes", "designated", "permissive"):
        return None
    covered = _is_covered(tags)
    if covered:
        penalty = _COVERED_PENALTY
    elif outline:
        penalty = _OUTLINE_PENALTY
    else:
        penalty = MAIN_PENALTY if _is_named_lane(tags) else _PENALTIES[highway]
    return Walkway(tags.get("name"), highway, covered, penalty)


def line_kind(tags: Tags) -> str | None:
    found = _look_up(_LINE_KINDS, tags)
    if found is None or _is_covered(tags) or tags.get("footway") in _BESIDE_STREETS:
        return None
    return "minor" if found[0] == "service" and _is_named_lane(tags) else found[0]


def area_kind(tags: Tags) -> str | None:
    if _is_covered(tags):
        return None
    if tags.get("building", "no") != "no":
        return "building"
    found = _look_up(_AREA_KINDS, tags)
    return found[0] if found else None


def venue(tags: Tags) -> tuple[str, str] | None:
    """A venue's kind and category. None for anything else."""
    found = _look_up(_VENUE_KINDS, tags)
    if found is None and tags.get("shop", "no") not in ("no", "vacant"):
        found = "shop", tags["shop"]
    return found if found and (found[0] == "stop" or tags.get("name")) else None


def label(tags: Tags) -> str | None:
    """The name to write on the map: the local one if the font can, or else the English one."""
    names = (tags.get(key, "").strip() for key in ("name", "name:en"))
    return next((name for name in names if _DRAWABLE.fullmatch(name)), None)


def _is_named_lane(tags: Tags) -> bool:
    """A street closed to cars is often mapped as a service road or footway with a name."""
    return (
        "name" in tags
        and tags.get("highway") in ("service", "footway")
        and tags.get("footway") not in _BESIDE_STREETS
    )


def _is_covered(tags: Tags) -> bool:
    return (
        tags.get("tunnel", "no") not in ("no", "building_passage")
        or tags.get("indoor", "no") != "no"
        or tags.get("location") == "underground"
        or tags.get("highway") in ("corridor", "elevator")
    )


def _look_up(kinds: dict[str, dict[str, str]], tags: Tags) -> tuple[str, str] | None:
    for key, values in kinds.items():
        if key in tags and (value := tags[key].partition(";")[0]) in values:
            return values[value], value
    return None
