from datetime import date

import pytest
from tiny_logs import ACCESS_POINTS, people, values

from urmove import Filter, UrmoveError, Workspace

BEFORE, AFTER = ("2015-10-12", "2015-10-14"), ("2015-10-14", "2015-10-15")


def walks(day, count, stops, name="p", minutes=2, hour=10):
    users = people(count, name)
    times = [f"{day}T{hour}:{minutes * step:02}" for step in range(len(stops) + 1)]
    return [f"{users} {ap} {times[at]} {times[at + 1]}" for at, ap in enumerate(stops)]


def by_place(comparison, *columns):
    return {ap: tuple(rest) for ap, *rest in values(comparison.places, "ap", *columns)}


def test_closing_a_street_moves_its_people_to_the_next(build):
    """Two days before and one after. The same people come each day, so a sum would not do."""
    lines = [*walks(12, 20, "AB"), *walks(13, 10, "AB"), *walks(14, 5, "AB", minutes=4)]
    lines += [*walks(12, 6, "AC", "q"), *walks(13, 6, "AC", "q"), *walks(14, 18, "AC", "q")]
    comparison = build(*lines, access_points=ACCESS_POINTS).compare(BEFORE, AFTER)
    assert comparison.days == (2, 1)
    assert values(comparison.places, "ap", "before", "after", "change") == [
        ("C", 6, 18, 12),
        ("B", 15, 5, -10),
        ("A", 21, 23, 2),
    ]
    assert by_place(comparison, "duration_before_s", "duration_change_s")["B"] == (120, 120)
    assert values(comparison.flows, "origin", "destination", "change", "change_percent") == [
        ("A", "C", 12, 200),
        ("A", "B", -10, pytest.approx(-200 / 3)),
    ]
    assert values(comparison.streets, "name", "before", "after") == [
        ("Square – Library", 6, 18),
        ("Square – Theatre", 15, 5),
    ]
    assert comparison.streets.crs == comparison.places.crs == "EPSG:4326"


def test_a_silent_access_point_is_no_data_in_places_flows_streets_and_its_zone_is_partial(build):
    lines = [line for day in (12, 13, 14) for line in walks(day, 30, "CA")]
    lines += [line for day in (12, 13) for line in walks(day, 30, "CB", "q")]
    city = build(*lines, *walks(14, 30, "C", "q"), access_points=ACCESS_POINTS)
    comparison = city.compare(BEFORE, AFTER)
    assert by_place(comparison, "status", "before", "after", "change") == {
        "A": ("ok", 30, 30, 0),
        "B": ("no data", 30, None, None),
        "C": ("ok", 60, 60, 0),
    }
    for table in (comparison.flows, comparison.streets):
        assert values(table, "status", "change") == [("ok", 0), ("no data", None)]
    zones = by_place(city.compare(BEFORE, AFTER, by="zone"), "status", "beyond_chance")
    assert zones == {"North": ("partial", False), "South": ("ok", False)}
    assert values(comparison.left_out, "ap", "day") == [("B", date(2015, 10, 14))]


def test_a_place_that_had_people_is_not_out(build):
    lines = [line for day in (12, 13, 14) for line in walks(day, 30, "AB")]
    lines += [line for day in (12, 14) for line in walks(day, 30, "AB", "q", hour=15)]
    comparison = build(*lines, *walks(13, 30, "A", "q", hour=15)).compare(BEFORE, AFTER)
    assert by_place(comparison, "days_before", "change") == {"A": (2, 0), "B": (2, 15)}
    assert comparison.left_out.empty


def test_one_days_event_does_not_make_the_other_day_an_outage(build):
    lines = [line for day in range(11, 16) for line in walks(day, 30, "AB")]
    lines += [line for day in range(11, 16) for line in walks(day, 30, "A", "r", hour=20)]
    city = build(*lines, *walks(14, 40, "B", "q", hour=20))
    comparison = city.compare(("2015-10-13", "2015-10-14"), AFTER)
    assert by_place(comparison, "status", "change")["B"] == ("ok", 40)


def test_a_filter_can_fall_to_nobody_while_the_access_point_works(build):
    lines = [f"{people(6)} A 12T10:00 language=en", f"{people(6, 'f')} A 14T10:00 language=fr"]
    comparison = build(*lines).compare(BEFORE, AFTER, where=Filter(language="en"))
    assert by_place(comparison, "status", "before", "after") == {"A": ("ok", 6, 0)}


@pytest.mark.parametrize("few", [1, 4])
def test_too_few_people_are_withheld_and_cannot_be_worked_out(build, few):
    lines = [*walks(12, 20, "AB"), *walks(14, few, "AB"), *walks(12, 2, "CD", "q")]
    city = build(*lines, *walks(14, 3, "CD", "q"), min_people=5, access_points=ACCESS_POINTS)
    comparison = city.compare(BEFORE, AFTER)
    columns = "status", "after", "change", "change_percent", "duration_after_s"
    assert by_place(comparison, *columns)["A"] == ("withheld", None, -16, None, None)
    assert by_place(comparison, *columns)["C"] == ("withheld", None, None, None, None)
    assert values(comparison.flows, "origin", "after", "change") == [("A", None, -16)]
    assert values(comparison.streets, "status", "change", "change_percent") == [
        ("rough", -16, None)
    ]
    assert comparison.flows.attrs["withheld_rows"] == 1


def test_equal_hours_and_open_ends_compare_but_unlike_periods_are_refused(build):
    city = build(*walks(12, 6, "AB"), *walks(14, 9, "AB"))
    hours = ("2015-10-12 10:00", "2015-10-12 11:00"), ("2015-10-14 10:00", "2015-10-14 11:00")
    assert city.compare(*hours).places["change"].tolist() == [3, 3]
    assert city.compare((None, "2015-10-13"), ("2015-10-13", None)).places["change"][0] == 3
    with pytest.raises(UrmoveError, match="whole days, or two equally long"):
        city.compare(hours[0], AFTER)
    with pytest.raises(UrmoveError, match="no data for the first"):
        city.compare(("2014-10-12", "2014-10-13"), AFTER)
    with pytest.raises(UrmoveError, match=r"as \(start, end\)"):
        city.compare("2015-10-12", "2015-10-14")


def hourly(ap, days, hours=range(24), count=9):
    users = people(count, ap)
    return [f"{users} {ap} {d}T{h:02}:10 {d}T{h:02}:20" for d in days for h in hours]


@pytest.mark.parametrize(
    ("last_words", "status"),
    [([], "no data"), (["z B 13T23:55 14T00:10"], "partial")],
    ids=["dead", "a visit over midnight"],
)
def test_an_access_point_that_dies_for_most_of_the_days(build, last_words, status):
    lines = [*hourly("A", range(12, 21)), *hourly("B", [12, 13]), *last_words]
    city = build(*lines, access_points=ACCESS_POINTS)
    for by, place, expected in [("ap", "B", status), ("zone", "North", "partial")]:
        comparison = city.compare(BEFORE, ("2015-10-14", "2015-10-21"), by=by)
        assert by_place(comparison, "status", "beyond_chance")[place] == (expected, False)


def test_an_office_that_is_closed_on_saturday_is_the_answer(build):
    city = build(
        *hourly("A", range(12, 20), [10]), *hourly("B", [12, 13, 14, 15, 16, 19], [10], 40)
    )
    comparison = city.compare(("2015-10-12", "2015-10-17"), ("2015-10-17", "2015-10-18"))
    assert by_place(comparison, "status", "after", "beyond_chance")["B"] == ("ok", 0, True)


def test_the_demo_has_no_outage_and_compares_as_its_daily_counts_do(demo_path):
    city = Workspace(demo_path, min_people=1)
    for by in ("ap", "zone"):
        daily = city.series(by=by)
        assert (daily["coverage"] == 1).all()
        places = city.compare(
            ("2026-05-11", "2026-05-16"), ("2026-05-16", "2026-05-17"), by=by
        ).places
        weekdays = daily[daily["time"].dt.day < 16].groupby("ap")["count"].mean()
        assert (places["status"] == "ok").all()
        assert places["before"].tolist() == pytest.approx(weekdays[places["ap"]].tolist())


def test_a_wing_closed_on_a_holiday_does_not_hide_its_building(build):
    holiday, workday = hourly("A", [13], count=9), hourly("A", [14], count=45)
    city = build(*holiday, *workday, *hourly("B", [14], count=3), access_points=ACCESS_POINTS)
    comparison = city.compare(("2015-10-13", "2015-10-14"), AFTER, by="zone")
    assert by_place(comparison, "status", "change")["North"] == ("ok", 39)


def test_a_day_on_which_the_log_ends_early_is_not_a_drop(build):
    city = build(*hourly("A", [12, 13, 14]), *hourly("A", [15], [0], count=2))
    assert by_place(city.compare(BEFORE, ("2015-10-14", None)), "after", "days_after") == {
        "A": (9, 1)
    }


def test_a_night_belongs_to_the_day_on_which_it_begins(build):
    city = build(*hourly("A", range(11, 17), [23]), *hourly("B", range(11, 17), [1]))
    comparison = city.compare(BEFORE, AFTER, where=Filter(hours="22-2"))
    assert comparison.days == (2, 1)
    assert by_place(comparison, "before", "after") == {"A": (9, 9), "B": (9, 9)}


def test_many_moves_by_few_people_are_not_taken_for_few_moves(build):
    lines = [*walks(12, 3, "ABABABAB"), *walks(14, 6, "ABA")]
    assert build(*lines, min_people=5).compare(BEFORE, AFTER).flows.empty
