"""Choose where names go at one zoom, over the whole map, so that tiles agree at their edges."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from urmove.common.arrays import Floats, Ints
from urmove.common.geometry import Geometries

_HEIGHT_PX = 30.0
_CLEAR_PX = 20.0  # kept free around a name
_REPEAT_PX = 900.0  # between two copies of a name
_BEND_PX = 5.0  # how far a street may stray from its straight name
_TRIES_PER_NAME_LENGTH = 3
_MOST_TRIES_PER_REPEAT = 5


class Placed(NamedTuple):
    """Names on the map: each one's row in the labels table, middle, direction and outline."""

    rows: Ints
    centres_px: Floats
    directions: Floats
    boxes: Geometries


def place(
    shapes_px: Geometries, texts: list[str], widths_px: Floats, ranks: Ints, room: shapely.Polygon
) -> Placed:
    """Place names greedily: the lowest rank first, then the largest shape, then its middle."""
    is_line = shapely.get_dimensions(shapes_px) == 1
    along = _along_lines(shapes_px, widths_px, np.flatnonzero(is_line))
    within = _within_areas(shapes_px, widths_px, np.flatnonzero(~is_line))
    rows = np.concatenate([along[0], within[0]])
    centres = np.vstack([along[1], within[1]])
    directions = np.vstack([along[2], within[2]])
    order = np.lexsort((-shapely.length(shapes_px)[rows], ranks[rows]))
    rows, centres, directions = rows[order], centres[order], directions[order]
    boxes = _boxes(centres, directions, widths_px[rows])

    tree = shapely.STRtree(boxes)
    free = np.zeros(len(rows), dtype=bool)
    free[tree.query(room, "contains")] = True
    copies: dict[str, list[complex]] = defaultdict(list)
    kept = []
    for spot, (row, centre) in enumerate(zip(rows, (centres @ [1, 1j]).tolist(), strict=True)):
        if free[spot] and all(abs(centre - other) >= _REPEAT_PX for other in copies[texts[row]]):
            kept.append(spot)
            copies[texts[row]].append(centre)
            free[tree.query(boxes[spot], "intersects")] = False
    return Placed(rows[kept], centres[kept], directions[kept], boxes[kept])


def _along_lines(lines: Geometries, widths_px: Floats, rows: Ints) -> tuple[Ints, Floats, Floats]:
    """Stretches that are long and straight enough, from the middle of each line outwards."""
    lengths = shapely.length(lines)
    rows = rows[lengths[rows] >= widths_px[rows]]
    steps = np.maximum(
        widths_px / _TRIES_PER_NAME_LENGTH,
        np.minimum(lengths / 10, _REPEAT_PX / _MOST_TRIES_PER_REPEAT),
    )
    counts = 1 + 2 * ((lengths[rows] - widths_px[rows]) / 2 // steps[rows]).astype(int)
    rows = np.repeat(rows, counts)
    tries = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    middles = lengths[rows] / 2 + (tries + 1) // 2 * (-1) ** tries * steps[rows]

    along = middles[:, None] + widths_px[rows, None] * np.linspace(-0.5, 0.5, 5)
    samples = shapely.line_interpolate_point(lines[rows, None], along)
    points = (shapely.get_coordinates(samples) @ [1, 1j]).reshape(along.shape)
    centres = points.mean(axis=1)
    chords = points[:, -1] - points[:, 0]
    headings = np.exp(1j * np.angle(chords))
    bends = np.abs(((points - centres[:, None]) / headings[:, None]).imag).max(axis=1)
    straight = (bends <= _BEND_PX) & (np.abs(chords) >= 0.9 * widths_px[rows])
    # Names read left to right, and upwards on all the streets that are nearly upright.
    headings = np.where(headings.real - 0.15 * headings.imag < 0, -headings, headings)
    return rows[straight], _xy(centres[straight]), _xy(headings[straight])


def _within_areas(areas: Geometries, widths_px: Floats, rows: Ints) -> tuple[Ints, Floats, Floats]:
    """The roomiest point of each area that is about as large as its name."""
    rows = rows[np.sqrt(shapely.area(areas[rows])) >= 0.6 * widths_px[rows]]
    circles = shapely.maximum_inscribed_circle(areas[rows], _CLEAR_PX)
    centres = shapely.get_coordinates(shapely.get_point(circles, 0))
    return rows, centres, np.tile([1.0, 0.0], (len(rows), 1))


def _boxes(centres: Floats, directions: Floats, widths_px: Floats) -> Geometries:
    along = directions * (widths_px[:, None] + _CLEAR_PX) / 2
    across = directions[:, ::-1] * [-1, 1] * (_HEIGHT_PX + _CLEAR_PX) / 2
    corners = np.stack([along + across, along - across, -along - across, across - along], axis=1)
    boxes: Geometries = shapely.polygons(centres[:, None] + corners)
    return boxes


def _xy(points: np.typing.NDArray[np.complex128]) -> Floats:
    return np.column_stack([points.real, points.imag])
