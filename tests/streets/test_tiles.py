import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from streets.tiny_town import MISSING, box, colour_at, picture, square, tile_position

from urmove.errors import UrmoveError
from urmove.streets import Streets, style
from urmove.streets.placement import place

GROUND = "#eef0f2"
FILL = {paint.kind: paint.colour.light for paint in style.PAINTS if paint.width_px is None}


@pytest.fixture
def town(town):
    town.box = box(-500, -500, 500, 500)
    town.street((-300, -300), (-200, -300))
    return town


def ink(streets, z=16):
    """The opacity of the names on the tiles around the town's centre, stitched together."""
    x, y = map(int, tile_position((0, 0), z))
    near = range(-1, 2)
    tiles = [[picture(streets, "names", "dark", z, x + i, y + j) for i in near] for j in near]
    return np.block([[np.array(tile)[..., 3] for tile in row] for row in tiles])


def test_things_are_drawn_where_they_are(town):
    town.way(*square(-200, -200, 200, 200), leisure="park")
    outer, inner = town.way(*square(0, 0, 100, 100)), town.way(*square(30, 30, 70, 70))
    town.multipolygon([outer], [inner], building="yes")
    town.street((-300, 300), (300, 300), tunnel="yes")
    streets = town.read()
    assert colour_at(streets, (-250, -300)) == "#ffffff"
    assert colour_at(streets, (-250, -290)) == GROUND
    assert colour_at(streets, (15, 15)) == FILL["building"]
    assert colour_at(streets, (50, 50)) == FILL["park"]
    assert colour_at(streets, (0, 300)) == GROUND
    assert colour_at(streets, (0, 300), "dark") == "#14181f"


def test_the_sea_is_right_of_the_coastline_and_ends_at_the_bounds(town):
    town.way(MISSING, (100, -450), (100, 0), natural="coastline")
    town.way((100, 0), (100, 900), natural="coastline")
    town.way(*square(250, 0, 350, 100), natural="coastline")
    streets = town.read()
    assert colour_at(streets, (200, -300)) == FILL["sea"]
    assert colour_at(streets, (465, -300)) not in (FILL["sea"], GROUND)
    for dry in (0, 0), (300, 50), (505, -300), (5000, 0):
        assert colour_at(streets, dry) == GROUND


def test_a_broken_coastline_floods_nothing(town):
    town.way((100, -500), (100, 0), natural="coastline")
    assert colour_at(town.read(), (200, -300)) == GROUND


def test_a_clipped_lake_fills_its_corner(town):
    shore = town.way(MISSING, (0, 480), (0, 0)), town.way((480, 0), (0, 0))
    town.multipolygon([*shore, 123_456], natural="water")
    streets = town.read()
    assert colour_at(streets, (400, 400)) == FILL["water"]
    assert colour_at(streets, (-100, 400)) == GROUND


def test_a_name_is_whole_across_a_tile_edge(town):
    to_edge_m = (1 - tile_position((0, 0), 16)[0] % 1) * 305.4
    town.street((to_edge_m - 100, 0), (to_edge_m + 100, 0), name="HHHHHHHHHH")
    opacity = ink(town.read())
    columns = np.flatnonzero(opacity.any(axis=0))
    assert (np.diff(columns) == 1).all()
    assert len(columns) > 140
    assert columns.mean() == pytest.approx(1024, abs=2)
    assert opacity.any(axis=1).sum() < 30


@pytest.mark.parametrize(
    ("tags", "drawn"),
    [
        ({"name": "<b>{0}%s & 'x'</b>"}, True),
        ({"name": "Улица"}, True),
        ({"name": "銀座通り", "name:en": "Ginza Street"}, True),
        ({"name": "銀座通り"}, False),
        ({"name": "two\nlines"}, False),
        ({"name": "   "}, False),
        ({"name": "W" * 250}, False),
    ],
)
def test_odd_names_are_drawn_or_left_out(town, tags, drawn):
    town.street((-150, 0), (150, 0), **tags)
    assert ink(town.read()).any() == drawn


def test_names_neither_collide_nor_stand_on_their_heads():
    ends = np.random.default_rng(0).uniform(0, 1500, (60, 2, 2))
    texts, room = [str(row) for row in range(60)], shapely.box(0, 0, 1200, 1200)
    placed = place(shapely.linestrings(ends), texts, np.full(60, 150.0), np.zeros(60, int), room)
    assert len(placed.rows) > 15
    assert not any(a.intersects(b) for a, b in itertools.combinations(placed.boxes, 2))
    assert shapely.contains(room, placed.boxes).all()
    assert placed.directions[:, 0].min() > -0.2


def test_threads_get_the_same_tiles(helsinki):
    requests = [
        (layer, "dark", z, 37308 * 2**z // 2**16, 18969 * 2**z // 2**16)
        for z in range(11, 20)
        for layer in ("ground", "names")
    ]
    fresh = Streets(helsinki.tables)
    with ThreadPoolExecutor(4) as pool:
        tiles = list(pool.map(lambda request: fresh.tile(*request), requests))
    assert tiles == [helsinki.tile(*request) for request in requests]
    grounds = [picture(fresh, *request) for request in requests[::2]]
    assert all(tile.size == (512, 512) and len(tile.getcolors(2**18)) > 1 for tile in grounds)


@pytest.mark.parametrize(
    "wrong", [("roads", "dark", 16), ("names", "blue", 16), ("ground", "dark", 99)]
)
def test_a_tile_that_does_not_exist(town, wrong):
    with pytest.raises(UrmoveError, match="no tile"):
        town.read().tile(*wrong, 0, 0)


def test_a_tile_off_the_earth_is_bare(town):
    assert picture(town.read(), "ground", "light", 16, -1, 10**30).getcolors() == [
        (512 * 512, (0xEE, 0xF0, 0xF2, 255))
    ]
