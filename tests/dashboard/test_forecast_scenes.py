"""The Forecast page does not show what it withholds, or cannot know, as if it were a figure."""

import pytest
from tiny_logs import ACCESS_POINTS, people

from urmove.dashboard.pages.forecast import crowd, durations, person
from urmove.dashboard.pages.forecast.view import ForecastView


@pytest.fixture
def city(build):
    return build(
        *(f"{people(6)} A {day}T10:00 {day}T11:00" for day in (16, 17)),
        "bob A 10:00 10:07",
        "bob B 10:07 10:30",
        *(f"di C {day}T10:00 {day}T11:00" for day in (16, 17)),
        f"{people(9)} D 11:05 11:06",
        access_points=ACCESS_POINTS,
        min_people=5,
    )


def frames_of(subject, city, minute, place=None):
    view = ForecastView(day=city.days[1], minute=minute, place=place).fitted(city)
    return subject.scene(city, view).frames


def test_a_withheld_chance_of_staying_does_not_read_as_having_left(city):
    frame = frames_of(person, city, 600, "C")[5]
    assert {value for value, _ in frame.figures} <= {"withheld", "0%"}
    assert frame.figures[0][0] == "withheld"
    assert [(row.label, row.value) for row in frame.rows] == [
        ("Withheld: here or elsewhere", "100%")
    ]


def test_a_share_that_hides_a_smaller_one_is_called_withheld(city):
    frames = frames_of(person, city, 600, "A")
    assert frames[6].figures[0][1] == "here\nactual 100%"
    assert frames[15].figures[0][1] == "here\nactual withheld"
    assert frames[15].figures[2][1] == "offline\nactual 0%"
    assert frames[15].rows[0].actual == "withheld"


def test_nothing_is_called_actual_after_the_last_arrival(city):
    frames = frames_of(crowd, city, 655)
    assert [frames[minute].rows[0].actual for minute in (4, 10, 11, 15)] == ["6", "0", "", ""]
    assert not frames[11].rings
    assert "actual" not in str(frames_of(person, city, 665, "D")[15].figures)


def test_the_bars_of_durations_follow_the_mean_visit(city):
    long, short = frames_of(durations, city, 600)[0].rows
    assert long.share == 1
    assert short.share == pytest.approx(1 / ((12 * 60 + 7) / 13))
