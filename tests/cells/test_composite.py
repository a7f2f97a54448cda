from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urmove.cells import Route
from urmove.cells.composite import anchors, inclusion, jaccard, merge, once, spread

words = st.text("abcdefgh", min_size=1, max_size=9)


def test_the_slides_inclusion():
    assert inclusion(spread("abcdef"), "acbdg") == 3 / 5
    assert inclusion(spread("abcdef"), "fabcd") == 4 / 5


def test_a_cell_that_recurs_counts_once():
    assert inclusion(spread("abc"), "ababx") == 2 / 3


def test_only_jaccard_is_blind_to_direction():
    assert jaccard("abcdef", "acbdg") == 4 / 7
    assert jaccard("abcd", "dcba") == 1
    assert inclusion(spread("abcd"), "dcba") == 1 / 4


def test_the_slides_merge():
    merged = merge(spread("twirls"), "tries")
    sixths = {"t": 0, "w": 1, "i": 2, "r": 2, "l": 4, "e": 5, "s": 6}
    assert merged == pytest.approx({cell: place / 6 for cell, place in sixths.items()})
    assert str(Route("t", "s", merged)) == "t w (i r) l e s"


def test_a_group_has_no_order_and_outlives_a_merge():
    merged = merge(spread("twirls"), "tries")
    assert inclusion(merged, "tris") == inclusion(merged, "tirs") == 1
    assert str(Route("t", "s", merge(merged, "txwrs"))) == "t x w (i r) l e s"


@given(words, words, words)
def test_anchors_are_the_longest_subsequence_in_order(first, second, trip):
    positions, cells = merge(spread(first), second), once(trip)
    places = [positions[cell] for cell in cells if cell in positions]
    parts = [list(p) for size in range(len(places) + 1) for p in combinations(places, size)]
    longest = max(len(part) for part in parts if part == sorted(part))
    found = [positions[cells[index]] for index in anchors(positions, cells)]
    assert found == min(part for part in parts if part == sorted(part) and len(part) == longest)
    assert inclusion(positions, trip) == longest / len(cells)


@given(words, words, words)
def test_lining_up_loses_nothing(first, second, history):
    route = Route("a", "b", merge(spread(first), second))
    columns = route.align(history)
    assert set(route.positions) == set(first + second)
    assert [column.group for column in columns if column.group] == route.groups
    assert sorted(cell for column in columns for cell in column.history) == sorted(set(history))
    beside = sum(len(column.history) for column in columns if column.group)
    assert beside / len(set(history)) == inclusion(route.positions, history)
