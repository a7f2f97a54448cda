import numpy as np
import pytest
import shapely
from trends.counters import PLACES, hourly, imported

from urmove import UrmoveError

ON = "2015-04-27"


def test_an_added_share_is_found_and_the_neighbour_is_no_control(load):
    counts = hourly()
    counts.loc[ON:, "A"] *= 1.3
    counts.loc[ON:, "B"] *= 0.8
    counts.loc["2015-05-05":"2015-05-07", ["A", "D"]] = np.nan
    city = imported(load, counts)
    effect = city.effect(["A"], ON)
    assert effect.percent == pytest.approx(30, abs=5) and 0 < effect.low < 30 < effect.high
    assert set(effect.controls["ap"]) == set("CDEFGH")
    assert effect.neighbours.set_index("ap")["percent"]["B"] == pytest.approx(-20, abs=4)
    after = effect.series[effect.series["time"] >= ON].dropna()
    assert len(after) == 28 - 3 - 3  # less the outage and May's holidays
    assert after["actual"].sum() / after["expected"].sum() == pytest.approx(
        1 + effect.percent / 100, 1e-3
    )
    assert (effect.earlier["time"] <= "2015-03-30").all()
    assert str(effect).startswith(f"Footfall was {effect.percent:.0f}% higher than it would have")
    drawn = shapely.Point(PLACES["lon"][0], PLACES["lat"][0]).buffer(0.0002)
    assert city.effect(drawn, ON).percent == effect.percent


def test_with_no_change_most_intervals_hold_0(load):
    city = imported(load, hourly(days=250))
    effects = [city.effect([ap], on) for ap in "ACEGH" for on in (ON, "2015-06-15", "2015-08-03")]
    assert np.mean([effect.low <= 0 <= effect.high for effect in effects]) >= 0.8
    assert np.median([effect.high - effect.low for effect in effects]) < 18


def test_a_change_everywhere_is_not_a_local_one(load):
    counts = hourly()
    counts.loc[ON:] *= np.linspace(0.25, 0.1, 8)[[3, 0, 1, 2, 4, 5, 6, 7]]
    effect = imported(load, counts).effect(["A"], ON)
    assert effect.is_citywide and effect.elsewhere_percent < -75 and effect.low < 0 < effect.high
    assert "every place" in str(effect)


def test_it_claims_nothing_that_it_cannot_tell(load):
    counts = hourly()
    counts.loc["2015-05-11":, "C"] *= 3
    counts.loc["2015-04-29":, "D"] = np.nan
    city = imported(load, counts)
    for places, on, why in [
        (["C"], ON, "level at C rose by 2"),
        (["D"], ON, "lack data"),
        (["A"], "2015-02-01", "too little history"),
        (["A"], "2015-05-22", "7 days of data"),
        (list("ACEFG"), ON, "2 control places"),
    ]:
        effect = city.effect(places, on)
        assert why[:-2] in str(effect) and np.isnan([effect.percent, effect.low]).all()
    with pytest.raises(UrmoveError, match="no such counter"):
        city.effect(["Z"], ON)
