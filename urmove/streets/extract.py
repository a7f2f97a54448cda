"""Features from a .osm.pbf or .osm file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast
from xml.parsers.expat import ExpatError

import numpy as np
import osmium
import shapely

from urmove.common.arrays import Floats
from urmove.common.geometry import Box, Feature, overlap
from urmove.errors import UrmoveError
from urmove.streets import tags as osm_tags
from urmove.streets.edits import Edits
from urmove.streets.osmium_input import osmium_input
from urmove.streets.outlines import fill_outline

_READ_KEYS = osm_tags.KEYS + osm_tags.DETAILS
_WKB_HEADER_BYTES = 9


def read_header_box(path: Path) -> Box | None:
    """The area that the file says it covers."""
    with _explaining(path), osmium.io.Reader(osmium_input(path), osmium.osm.NOTHING) as reader:
        box = reader.header().box()
    if not box.valid():
        return None
    return box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat


def read_extract(path: Path, window: Box, header_box: Box | None) -> list[Feature]:
    """The features that reach into the window."""
    with _explaining(path):
        return list(_features(path, window, header_box))


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise UrmoveError(f"There is no street extract at {path}.")
    try:
        yield
    except (RuntimeError, ValueError, IndexError, ExpatError, osmium.InvalidLocationError) as error:
        raise UrmoveError(
            f"{path} is damaged, or is not an OpenStreetMap .osm.pbf or .osm file ({error})."
        ) from error


def _features(path: Path, window: Box, header_box: Box | None) -> Iterator[Feature]:
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    edits = Edits(path)

    # Ways wait for a second pass: some files list them before their nodes, and only the
    # relations, which come last, say which untagged ways matter.
    relations: list[tuple[osm_tags.Tags, list[int]]] = []
    first_pass = osmium.FileProcessor(osmium_input(path), osmium.osm.NODE | osmium.osm.RELATION)
    first_pass.with_filter(locations).with_filter(osmium.filter.KeyFilter(*osm_tags.KEYS))
    for item in first_pass:
        if edits.deletes(item):
            continue
        if isinstance(item, osmium.osm.Node) and item.location.valid():
            lon, lat = item.lon, item.lat
            if not overlap((lon, lat, lon, lat), window):
                continue
            tags = _tags(item)
            if osm_tags.venue(tags):
                yield Feature(tags, shapely.Point(lon, lat))
        elif isinstance(item, osmium.osm.Relation) and item.tags.get("type") == "multipolygon":
            relations.append((_tags(item), [m.ref for m in item.members if m.type == "w"]))

    members: dict[int, list[Floats]] = {ref: [] for _, refs in relations for ref in refs}
    factory = osmium.geom.WKBFactory()
    ways = osmium.FileProcessor(osmium_input(path), osmium.osm.WAY).with_filter(locations)
    for way in cast(Iterator[osmium.osm.Way], ways):
        if edits.deletes(way):
            continue
        pieces = _pieces(way, factory, edits)
        if way.id in members:
            members[way.id] = pieces
        if not _reaches(pieces, window):
            continue
        tags = _tags(way)
        if way.is_closed() and osm_tags.is_area(tags):
            yield from _area(tags, pieces, header_box)
        elif osm_tags.line_kind(tags) or osm_tags.walkway(tags, outline=False):
            yield from (Feature(tags, shapely.linestrings(piece)) for piece in pieces)

    for tags, refs in relations:
        pieces = [piece for ref in dict.fromkeys(refs) for piece in members[ref]]
        if _reaches(pieces, window):
            yield from _area(tags, pieces, header_box)


def _area(tags: osm_tags.Tags, pieces: list[Floats], box: Box | None) -> Iterator[Feature]:
    if osm_tags.area_kind(tags) or osm_tags.venue(tags) or osm_tags.walkway(tags, outline=True):
        yield Feature(tags, fill_outline(pieces, box))


def _tags(item: osmium.osm.Node | osmium.osm.Way | osmium.osm.Relation) -> osm_tags.Tags:
    get = item.tags.get  # much faster than iterating over them
    return {key: value for key in _READ_KEYS if (value := get(key))}


def _pieces(way: osmium.osm.Way, factory: osmium.geom.WKBFactory, edits: Edits) -> list[Floats]:
    """A way's coordinates, split wherever the extract lacks a node."""
    try:
        wkb = bytes.fromhex(factory.create_linestring(way))
    except osmium.InvalidLocationError, RuntimeError:
        runs: list[list[tuple[float, float]]] = [[]]
        for node in way.nodes:
            if node.location.valid():
                runs[-1].append((node.lon, node.lat))
            elif position := edits.new_position(node.ref):
                runs[-1].append(position)
            elif runs[-1]:
                runs.append([])
        return [np.array(run) for run in runs if len(set(run)) > 1]
    return [np.frombuffer(wkb, offset=_WKB_HEADER_BYTES).reshape(-1, 2)]


def _reaches(pieces: list[Floats], window: Box) -> bool:
    if not pieces:
        return False
    points = np.concatenate(pieces)
    (west, south), (east, north) = points.min(axis=0), points.max(axis=0)
    return overlap((west, south, east, north), window)
