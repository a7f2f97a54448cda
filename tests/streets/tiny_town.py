"""A tiny OpenStreetMap file, laid out in metres east and north of one point."""

import io
import math
from xml.etree import ElementTree

import numpy as np
import shapely
from PIL import Image

from urmove.streets import read_streets

ORIGIN = np.array([10.0, 60.0])
METRES_PER_DEGREE = np.array([55_597.5, 111_195.0])
MISSING = None  # a node that clipping left out


def at(*points):
    return ORIGIN + np.array(points, dtype=float) / METRES_PER_DEGREE


def box(west, south, east, north):
    return tuple(at((west, south), (east, north)).ravel())


def square(west, south, east, north):
    return (west, south), (east, south), (east, north), (west, north), (west, south)


def metres(geometry):
    points = (shapely.get_coordinates(geometry) - ORIGIN) * METRES_PER_DEGREE
    return [tuple(point) for point in points.round().astype(int).tolist()]


def route(streets, origin, destination):
    """The corners of the walk between two points, or None if there is no path."""
    ends = at(origin), at(destination)
    paths = streets.find_paths(*ends)
    if paths.null_count:
        return None
    return metres(shapely.remove_repeated_points(streets.lines(paths, *ends)[0], 1e-6))


def tile_position(point, z):
    lon, lat = at(point)[0]
    y = math.log(math.tan(math.pi / 4 + math.radians(lat) / 2))
    return (lon + 180) / 360 * 2**z, (1 - y / math.pi) / 2 * 2**z


def picture(streets, layer, theme, z, x, y):
    return Image.open(io.BytesIO(streets.tile(layer, theme, z, x, y))).convert("RGBA")


def colour_at(streets, point, theme="light", z=17):
    x, y = tile_position(point, z)
    pixel = picture(streets, "ground", theme, z, int(x), int(y)).getpixel(
        (int(x % 1 * 512), int(y % 1 * 512))
    )
    return "#" + bytes(pixel[:3]).hex()


class Town:
    def __init__(self, path):
        self.path = path
        self.box = None
        self.elements = []  # as Overpass gives them
        self._nodes = {MISSING: 999_999}

    def node(self, point, **tags):
        if point not in self._nodes:
            lon, lat = at(point)[0].round(7).tolist()
            self._nodes[point] = self._add("node", tags, lon=lon, lat=lat)
        return self._nodes[point]

    def way(self, *points, **tags):
        return self._add("way", tags, nodes=[self.node(point) for point in points])

    def street(self, *points, **tags):
        return self.way(*points, **{"highway": "residential", **tags})

    def multipolygon(self, outer, inner=(), **tags):
        members = [
            {"type": "way", "ref": ref, "role": role}
            for role, refs in (("outer", outer), ("inner", inner))
            for ref in refs
        ]
        self._add("relation", {"type": "multipolygon", **tags}, members=members)

    def write(self, order=("node", "way", "relation")):
        root = ElementTree.Element("osm", version="0.6")
        if self.box:
            sides = "minlon", "minlat", "maxlon", "maxlat"
            _child(root, "bounds", dict(zip(sides, np.round(self.box, 7), strict=True)))
        for element in sorted(self.elements, key=lambda element: order.index(element["type"])):
            plain = {key: element[key] for key in ("id", "lon", "lat", "action") if key in element}
            parent = _child(root, element["type"], plain)
            for ref in element.get("nodes", []):
                _child(parent, "nd", {"ref": ref})
            for member in element.get("members", []):
                _child(parent, "member", member)
            for key, value in element["tags"].items():
                _child(parent, "tag", {"k": key, "v": value})
        ElementTree.ElementTree(root).write(self.path, encoding="utf-8")
        return self.path

    def read(self, around=None):
        return read_streets(self.write(), around)

    def _add(self, kind, tags, **fields):
        self.elements.append({"type": kind, "id": len(self.elements) + 1, "tags": tags, **fields})
        return len(self.elements)


def _child(parent, tag, attributes):
    return ElementTree.SubElement(parent, tag, {k: str(v) for k, v in attributes.items()})
