"""Sort OpenStreetMap's features into the stored tables."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import shapely

from urmove.common.geometry import Box, Feature
from urmove.streets import schema
from urmove.streets import tags as osm_tags
from urmove.streets.network import build_edges
from urmove.streets.outlines import find_sea

_POINT, _LINE, _AREA = range(3)  # dimensions
# Most important first: a street takes the kind of its most important stretch.
_NAMED_LINES = ("major", "medium", "minor")
_NAMED_AREAS = ("square", "park", "water")

_Shape = tuple[str, shapely.Geometry]


def build_tables(features: list[Feature], bounds: Box) -> dict[str, pa.Table]:
    inside = _clip(features, bounds)
    shapes = _shapes(inside, bounds)
    trams = [line for kind, line in shapes if kind == "tram"]
    return {
        "bounds": pa.table([[side] for side in bounds], schema=schema.BOUNDS),
        "edges": build_edges(inside[_LINE], inside[_AREA]),
        "venues": _venues(inside[_POINT] + inside[_AREA]),
        "trams": pa.table([shapely.to_wkb(trams)], schema=schema.TRAMS),
        "shapes": _shapes_table(shapes),
        "labels": _labels(inside),
    }


def _clip(features: list[Feature], bounds: Box) -> list[list[Feature]]:
    """What is within bounds, as lists of points, single lines and areas."""
    geometries = np.array([feature.geometry for feature in features])
    dimensions = shapely.get_dimensions(geometries)
    box = shapely.box(*bounds)
    shapely.prepare(box)
    crossing = ~shapely.covers(box, geometries)
    # Only clip_by_rect keeps a line's vertices and direction, and only intersection keeps an
    # area valid.
    lines = crossing & (dimensions == _LINE)
    others = crossing & (dimensions != _LINE)
    geometries[lines] = shapely.clip_by_rect(geometries[lines], *bounds)
    geometries[others] = shapely.intersection(geometries[others], box)

    inside: list[list[Feature]] = [[], [], []]
    for row in np.flatnonzero(~shapely.is_empty(geometries)):
        dimension = dimensions[row]
        geometry = geometries[row]
        parts = shapely.get_parts(geometry) if lines[row] else [geometry]
        inside[dimension] += [Feature(features[row].tags, part) for part in parts]
    return inside


def _venues(features: list[Feature]) -> pa.Table:
    rows = []
    for tags, geometry in features:
        if venue := osm_tags.venue(tags):
            lon, lat = geometry.representative_point().coords[0]
            values = tags.get("name"), *venue, lon, lat, tags.get("opening_hours")
            rows.append(dict(zip(schema.VENUES.names, values, strict=True)))
    return pa.Table.from_pylist(rows, schema.VENUES)


def _shapes(inside: list[list[Feature]], bounds: Box) -> list[_Shape]:
    lines = defaultdict(list)
    for tags, line in inside[_LINE]:
        if kind := osm_tags.line_kind(tags):
            lines[kind].append(line)
    shapes = [("sea", sea) for sea in find_sea(lines.pop("coastline", []), bounds)]
    for kind, group in lines.items():
        shapes += [(kind, line) for line in _merge(group)]
    for tags, area in inside[_AREA]:
        if kind := osm_tags.area_kind(tags):
            shapes += [(kind, polygon) for polygon in _polygons(area)]
    return shapes


def _shapes_table(shapes: list[_Shape]) -> pa.Table:
    geometries = [geometry for _, geometry in shapes]
    columns = [kind for kind, _ in shapes], *shapely.bounds(geometries).T
    return pa.table([*columns, shapely.to_wkb(geometries)], schema=schema.SHAPES)


def _labels(inside: list[list[Feature]]) -> pa.Table:
    streets = defaultdict(list)
    for tags, line in inside[_LINE]:
        kind = osm_tags.line_kind(tags)
        if kind in _NAMED_LINES and (text := osm_tags.label(tags)):
            streets[text].append((kind, line))
    labels = []
    for text, stretches in streets.items():
        kind = min((kind for kind, _ in stretches), key=_NAMED_LINES.index)
        labels += [(kind, text, line) for line in _merge([line for _, line in stretches])]
    for tags, area in inside[_AREA]:
        kind = osm_tags.area_kind(tags)
        if kind in _NAMED_AREAS and (text := osm_tags.label(tags)):
            labels += [(kind, text, polygon) for polygon in _polygons(area)]
    rows = [{"kind": kind, "text": text, "geometry": shape.wkb} for kind, text, shape in labels]
    return pa.Table.from_pylist(rows, schema.LABELS)


def _merge(lines: list[shapely.LineString]) -> list[shapely.LineString]:
    return list(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))))


def _polygons(area: shapely.Geometry) -> list[shapely.Polygon]:
    if isinstance(area, shapely.Polygon):
        return [area]
    return [polygon for part in getattr(area, "geoms", []) for polygon in _polygons(part)]
