import pytest
from tiny_logs import log, people

import urmove
from urmove.dashboard.server.nowcast import Nowcast


def test_a_forecast_is_scored_as_its_minutes_pass(build):
    city = build(f"{people(6)} A 10:00", "y B 09:00", "y C 09:30", min_people=5)
    intake, nowcast = urmove.Intake(city), Nowcast(city)
    nowcast.renew()
    assert nowcast.scores().empty

    def stay_after(*lines):
        intake.add(log(*lines))
        nowcast.renew()
        scores = nowcast.scores().query("model == 'stay'")
        return scores[["minutes", "people", "brier"]].to_numpy().tolist()

    # Two of the six move in the third minute: "nobody moves" is then wrong, and scores 2, for them.
    assert stay_after(f"{people(2)} B 10:02:30", "z C 10:04") == [
        [4, 6, pytest.approx(2 / 6 * 2 * 2 / 4)]
    ]
    assert f"{nowcast.renewed[0]:%H:%M}" == "10:04"
    # The one person of 10:04 is withheld. At minute 15 the other four have timed out.
    assert stay_after("z C 10:30") == [[15, 6, pytest.approx((2 * 13 + 4) * 2 / 90)]]
