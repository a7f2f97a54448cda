import brute_force as brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from random_logs import TABLE, ZONES, imported, logs, moment

randoms = st.randoms(use_true_random=True)


@settings(max_examples=8)
@given(logs(), st.sampled_from([1, 2, 5]), randoms)
def test_each_minute_sums_to_one(rows, least, random):
    with imported(rows, min_people=least) as city:
        for model in ("habits", "stay", "markov", "hindsight"):
            forecast = city.forecast(moment(random.choice(rows).start + 90), model)
            for ap in ZONES:
                table = forecast.from_ap(ap)
                assert table.sum(axis=1).tolist() == pytest.approx([1] * 15)
                assert not (table < 0).any(axis=None)
                assert least > 1 or table.notna().all(axis=None)


@settings(max_examples=15)
@given(logs(), st.sampled_from([1, 2]), randoms)
def test_a_forecast_knows_nothing_of_what_came_later(rows, least, random):
    # Between rows with one start, rule 2 itself looks at the ends.
    rows = list({(row.user, row.start): row for row in brute.accepted(rows)}.values())
    rows = [row for row in rows if row.ap in ZONES]  # an unlisted one would add a column
    at = random.choice(rows).start + random.choice([0, 1, 60, 200])
    known = [
        row._replace(end=at + random.choice([1, 60, 5000])) if (row.end or 0) > at else row
        for row in rows
        if row.start <= at
    ]
    with imported(rows, min_people=least) as later, imported(known, min_people=least) as then:
        for model, by in [("stay", "ap"), ("markov", "ap"), ("markov", "zone"), ("habits", "ap")]:
            one, other = (city.forecast(moment(at), model, by=by) for city in (later, then))
            assert_frame_equal(one.crowd(), other.crowd())
            for place in TABLE[by].dropna().unique():
                assert_frame_equal(one.from_ap(place), other.from_ap(place))
