import pytest
from tiny_logs import people, values

from urmove import UrmoveError, Workspace

SATURDAYS = 3, 10, 17, 24, 31


def month(**other):
    """25 people on weekdays and 9 at weekends, at A and B at 19:00; `A17=100` changes one."""
    lines = ["first A 01T00:00", "last A 31T23:50"]
    for day in range(1, 32):
        usual = 9 if (day - 3) % 7 < 2 else 25
        for ap in "AB":
            if count := other.get(f"{ap}{day}", usual):
                lines.append(f"{people(count, ap)} {ap} {day:02}T19:10 {day:02}T19:20")
    return lines


def test_an_event_comes_first_against_its_own_kind_of_day(build):
    table = build(*month(A17=100, B20=9)).unusual()
    first = values(table, "ap", "people", "usual", "score")[:2]
    assert first == [("A", 100, 9, 2 * (10 - 3)), ("B", 9, 25, 2 * (3 - 5))]
    assert str(table["hour"][0]) == "2015-10-17 19:00:00+00:00"


def test_a_place_that_always_varies_is_less_surprising(build):
    counts = {f"B{day}": count for day, count in zip(SATURDAYS, [4, 16, 100, 36, 64], strict=True)}
    table = build(*month(A17=64, **counts)).unusual("2015-10-17 18:00", "2015-10-17 23:00")
    assert values(table, "ap", "people", "usual") == [("A", 64, 9), ("B", 100, 26)]


def test_silence_is_not_listed_as_a_drop(build):
    assert build(*month(B20=0)).unusual("2015-10-20", "2015-10-21")["ap"].tolist() == ["A"]


@pytest.mark.parametrize("few", [1, 4])
def test_the_score_does_not_give_a_withheld_count_back(build, few):
    table = build(*month(B20=few), min_people=5).unusual()
    assert values(table, "people", "usual", "score")[0] == (None, 25, -5.53)
    assert table.attrs["withheld_rows"] == 2  # the first and the last person


def test_one_day_or_no_overlap(build):
    with pytest.raises(UrmoveError, match="at least two days"):
        build("ann A 10:00").unusual()
    assert build(*month()).unusual("2016-01-01", "2016-01-02").empty


def test_the_demos_concert_comes_out_first(demo_path):
    city = Workspace(demo_path)
    table = city.unusual(by="zone")
    assert table["ap"][0] == "Senaatintori"
    assert {(hour.day, 18 <= hour.hour <= 21) for hour in table["hour"][:5]} == {(16, True)}
    # The next evening has only the concert's as a like day, yet is not its mirror image.
    after = city.unusual("2026-05-17 18:00", "2026-05-17 22:00", by="zone")
    assert after["score"].abs().max() < table["score"][0] / 3


def test_the_usual_does_not_give_another_days_withheld_count_back(build):
    def usual(few):
        lines = [f"{people(n)} A {d}T10:10 {d}T10:20" for d, n in [(12, 12), (13, few), (14, 20)]]
        table = build("x B 12T09:00", *lines, "x B 14T12:00", min_people=5).unusual()
        return values(table, "people", "usual", "score")

    assert usual(1) == usual(4) != []
