"""Where the numbers and names of a map go, so that none is printed over another."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
import shapely
from PIL import ImageFont

from urmove.common.arrays import Floats
from urmove.common.bundled import ASSETS
from urmove.output import phrases
from urmove.output.report.svg_map import Dot, SvgMap

_FONT_SIZE = 11
_MEASURED_SIZE = 100
_LINE_HEIGHT = 15
_BADGE_RADIUS = 8
_GAP = 2
_MOST_LETTERS, _LAST_LETTERS = 36, 5
_MOST_NAMES = 16
_MOST_NAMES_WIDTH = 1300  # Longer names must be fewer, or they would hide the map.
_SIDES = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)]


class Badge(NamedTuple):
    at: Floats
    dot: Dot  # A line leads to it if the badge had to step aside.


class Name(NamedTuple):
    at: Floats  # its middle
    text: str
    width: float  # The drawing holds it to this, whichever font the reader has.


class Lettering(NamedTuple):
    badges: list[Badge]
    names: list[Name]


def letter(dots: Sequence[Dot], sheet: SvgMap) -> Lettering:
    """Every number is placed. A name is left out if it has no room, and earlier dots go first."""
    taken = list(sheet.reserved)
    edges = shapely.box(0, 0, sheet.width, sheet.height)

    def is_free(room: shapely.Geometry) -> bool:
        return edges.contains(room) and not shapely.intersects(room, taken).any()

    badges = []
    for dot in (dot for dot in dots if dot.badge):
        at = next(at for at in _around(dot.at) if is_free(_disc(at, _BADGE_RADIUS + 0.5)))
        taken.append(_disc(at, _BADGE_RADIUS + 0.5))
        badges.append(Badge(at, dot))

    names: list[Name] = []
    named = [] if sheet.street_names else [dot for dot in dots if dot.is_named]
    discs = np.array([_disc(dot.at, dot.radius) for dot in dots if named and not dot.is_faint])
    badge_at = {badge.dot.badge: badge.at for badge in badges}
    for dot in named[: 3 * _MOST_NAMES]:
        text = _short(dot.tip)
        half = np.array([_width(text), _LINE_HEIGHT]) / 2
        anchor = badge_at.get(dot.badge, dot.at)
        radius = dot.radius if (anchor == dot.at).all() else 0
        is_under_badge = any(np.hypot(*(badge.at - anchor)) < _BADGE_RADIUS for badge in badges)
        reach = max(radius, _BADGE_RADIUS * is_under_badge) + _GAP
        middles = [anchor + side * (half + reach / np.hypot(*side)) for side in np.array(_SIDES)]
        rooms = {at: _box(middle, half) for at, middle in enumerate(middles)}
        hidden = {
            at: shapely.area(shapely.intersection(room, discs)).sum().round()
            for at, room in rooms.items()
            if is_free(room)
        }
        is_full = len(names) >= _MOST_NAMES or sum(of.width for of in names) > _MOST_NAMES_WIDTH
        if text and hidden and not is_full:
            best = min(hidden, key=hidden.__getitem__)
            taken.append(shapely.buffer(rooms[best], 1))
            names.append(Name(middles[best].round(1), text, round(2 * half[0], 1)))
    return Lettering(badges, names)


def _short(name: str) -> str:
    """A short last word stays, as it is often all that tells two neighbours apart."""
    name = re.sub(phrases.LEADING_CODE, "", " ".join(name.split()))
    start, _, last = name.rpartition(" ")
    if len(name) > _MOST_LETTERS and len(last) <= _LAST_LETTERS:
        return f"{phrases.shortened(start, _MOST_LETTERS - len(last) - 1)} {last}"
    return phrases.shortened(name, _MOST_LETTERS)


def _around(point: Floats) -> Iterator[Floats]:
    """The point itself, and then ever wider rings around it."""
    yield point
    for ring in count(1):
        angles = np.linspace(0, math.tau, 8 * ring, endpoint=False)
        steps = np.column_stack([np.cos(angles), np.sin(angles)])
        yield from (point + (ring + 1) * (_BADGE_RADIUS + 1) * steps).round(1)


def _disc(at: Floats, radius: float) -> shapely.Geometry:
    return shapely.Point(at).buffer(radius, quad_segs=4)


def _box(middle: Floats, half: Floats) -> shapely.Geometry:
    return shapely.box(*(middle - half), *(middle + half))


def _width(text: str) -> float:
    """The font has no Chinese, Japanese or Korean letters, which are square."""
    narrow = "".join(each for each in text if east_asian_width(each) not in "WF")
    return _FONT_SIZE * (_font().getlength(narrow) / _MEASURED_SIZE + len(text) - len(narrow))


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(ASSETS / "fonts" / "Inter-Medium.otf", _MEASURED_SIZE)
