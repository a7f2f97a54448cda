"""The demo's promises, checked on the imported workspace at the default privacy setting."""

import numpy as np
import pandas as pd
import pytest

from urmove import Workspace

WEEKDAYS = [f"2026-05-{day}" for day in (11, 12, 13, 14, 15, 18, 19)]
TUESDAY, SATURDAY, SUNDAY = "2026-05-12", "2026-05-16", "2026-05-17"


def window(day, time, minutes=15):
    start = pd.Timestamp(f"{day} {time}")
    return start, start + pd.Timedelta(minutes=minutes)


def shown(city, *when, by="ap"):
    stats = city.window(*window(*when), by=by).stats()
    return stats[~stats["suppressed"]].set_index("name")


@pytest.fixture(scope="module")
def city(demo_path):
    return Workspace(demo_path)


@pytest.fixture(scope="module")
def midday(city):
    return shown(city, TUESDAY, "12:00")


def test_nine_simulated_days_hold_a_million_visits_of_about_eight_minutes(city):
    info, stats = city.info(), city.stats()
    assert (info["name"], info["simulated"]) == ("Central Helsinki", True)
    assert info["timezone"] == "Europe/Helsinki"
    assert round((info["to"] - info["from"]) / pd.Timedelta(days=1), 1) == 9
    assert 900_000 < info["visits"] < 1_150_000
    assert 440 < np.average(stats["mean_duration_s"], weights=stats["visits"]) < 520
    assert (~stats["suppressed"]).sum() == 250


@pytest.mark.parametrize("time", ["12:00", "16:00"])
def test_a_busy_quarter_of_an_hour_survives_the_privacy_rule(city, time):
    assert np.mean([len(shown(city, day, time)) for day in WEEKDAYS]) >= 0.75 * 250
    assert np.mean([len(city.window(*window(day, time)).flows()) for day in WEEKDAYS]) >= 180


def test_the_afternoon_peak_has_a_tram_line_among_its_top_routes(city):
    names = city.stats().set_index("ap")["name"]

    def has_tram_line(day):
        routes = city.window(*window(day, "16:00")).top_routes(5)["route"]
        return any(names[list(route)].str.contains("tram stop").sum() == 5 for route in routes)

    assert sum(map(has_tram_line, WEEKDAYS)) >= 5


def test_the_station_is_the_densest_place_in_the_afternoon(city):
    assert shown(city, TUESDAY, "16:00")["people"].idxmax() == "Rautatieasema tram stop"


def test_people_stay_in_squares_and_pass_through_streets(city):
    duration_s = shown(city, TUESDAY, "15:00", 120)["mean_duration_s"]
    assert (duration_s[["Kauppatori, market stalls", "Kansalaistori"]] > 600).all()
    assert duration_s[duration_s.index.str.contains(" / ")].median() < 60


def test_languages_form_patches(midday):
    language = midday["main_language"]
    assert language["Svenska Teatern"] == "sv"
    assert "fi" not in set(language[["Helsinki Cathedral", "Cathedral steps"]])
    assert (language != "fi").sum() >= 15
    assert (language == "fi").mean() > 0.7


def test_ages_and_genders_differ_between_places(midday):
    assert midday.loc["Porthania", "mean_age"] < 27
    assert midday.loc["Vanha Kauppahalli", "mean_age"] > 50
    crowded = midday[midday["people"] >= 20]
    assert (crowded["women"] > 0.7 * crowded["people"]).sum() >= 4
    assert (crowded["men"] > 0.7 * crowded["people"]).sum() >= 4


def test_nights_are_thin_and_weekends_have_no_lectures(city):
    def people(*when):
        return shown(city, *when, by="zone")["people"]

    assert 0 < people(TUESDAY, "02:00", 60).sum() < 0.1 * people(TUESDAY, "12:00", 60).sum()
    assert people(SUNDAY, "00:00", 180)["Forum"] > 1.5 * people(TUESDAY, "00:00", 180)["Forum"]
    assert (
        people(SUNDAY, "10:00", 60)["University"] < people(TUESDAY, "10:00", 60)["University"] / 2
    )


def test_the_concert_stands_out_on_a_day_that_is_not_the_busiest(city):
    def on_the_square(day):
        return shown(city, day, "19:00", 120, by="zone")["people"].get("Senaatintori", 0)

    def visits(day):
        return shown(city, day, "00:00", 24 * 60)["visits"].sum()

    assert on_the_square(SATURDAY) > 5 * max(map(on_the_square, [*WEEKDAYS, SUNDAY]))
    assert visits(SATURDAY) < visits(TUESDAY)


def test_the_counters_give_an_uneven_factor_and_leave_the_series_to_the_log(city):
    factors = city.people_factor().places["factor"]
    assert len(factors) == 5 and 1.5 < factors.min() < 0.8 * factors.max() < 3
    assert city.series().equals(city.series(of="log"))
