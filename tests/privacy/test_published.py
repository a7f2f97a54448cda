"""Published figures, measured over many secrets on logs that differ by one person."""

import shutil

import numpy as np
import pandas as pd
import pytest
import shapely
from tiny_logs import ACCESS_POINTS, at, people, values, walk

import urmove
from benchmarks import disclosure
from benchmarks.disclosure import hours, under_many_keys
from urmove import Workspace
from urmove.privacy import WITHHELD_SHARE, Scope


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return disclosure.two_logs(tmp_path_factory.mktemp("two"))


@pytest.fixture(scope="module")
def same_key(tmp_path_factory):
    """Two days of regulars, and a copy to which her walk, a night and a third day are added."""
    folder = tmp_path_factory.mktemp("same")
    days = [disclosure.regulars(), disclosure.regulars()]
    days[1][["start", "end"]] += pd.Timedelta(days=1)
    options = {"access_points": disclosure.PLACES, "quiet": True}
    without = urmove.import_logs(folder / "without", pd.concat(days), **options)
    shutil.copytree(without.path, folder / "with")
    hers = [disclosure.her_rows() for _ in range(3)]
    for rows, shift in zip(hers, ["0h", "-8h", "2D"], strict=True):
        rows[["start", "end"]] += pd.Timedelta(shift)
    return without.published(), urmove.import_logs(
        folder / "with", pd.concat(hers), quiet=True
    ).published()


def plain(result):
    """A result as values that compare equal only if nothing in them differs."""
    if isinstance(result, pd.DataFrame | pd.Series):
        return result.to_csv(), result.attrs
    if hasattr(result, "__dataclass_fields__"):
        return [plain(part) for part in vars(result).values()]
    return repr(result)


def answers(city):
    yield from (city.period, city.days, city.newest, city.info(), city.unusual())
    yield from (city.series(), city.series(every="hour"), city.trend().days, city.trend().week)
    for span in [hours(2, 3), hours(10, 11), hours(10.75, 11.25), hours(0, 24), (None, None)]:
        window = city.window(*span)
        yield from (window.people(), window.stats(), window.flows(), window.top_routes(5))
        yield from (window.portrait(), window.durations(), window.details("clinic"))
        yield from (window.curve(900 * 10**6), window.curve(900 * 10**6, "bar"))
    changes = city.compare(hours(0, 24), hours(24, 48))
    yield from (changes.places, changes.flow_table, changes.left_out, city.journeys())
    yield from (city.top_routes(method="graph"), city.outlook(hours(24, 25)[0]))
    yield city.window().flows_between(city.grouping(radius_m=400))
    clinic = city.area(shapely.box(-0.555, 47.46, -0.553, 47.48), *hours(0, 24))
    yield from (clinic.portrait, clinic.stays, clinic.visitors, clinic.week, clinic.arrivals)
    for model in ("markov", "stay", "hindsight"):
        forecast = city.forecast(hours(10.9, 11)[0], model)
        yield from (forecast.crowd(), forecast.from_ap("hall"), forecast.from_ap("office"))
        yield from (forecast.basis("office"), forecast.outcome.crowd())


def test_a_lone_walker_changes_no_answer_at_all(same_key):
    secrets = (under_many_keys(city, 2, seed=1) for city in same_key)
    for without, with_her in zip(*secrets, strict=True):
        for one, other in zip(answers(without), answers(with_her), strict=True):
            assert plain(one) == plain(other)
    assert list(same_key[1].stats()["ap"]) == ["hall"]
    assert len(Workspace(same_key[1].path).stats()) == 4


def test_the_default_forecast_does_not_show_where_she_is(same_key):
    for city in same_key:
        forecast = city.forecast(hours(10.5, 11)[0])
        assert forecast.crowd().drop(columns="hall").isna().all(axis=None)
        assert forecast.from_ap("office").isna().all(axis=None)
        assert list(forecast.from_ap("hall")) == ["hall", "(offline)", "(elsewhere)"]
        with pytest.raises(urmove.UrmoveError, match="cannot be published"):
            forecast.for_user("p1")


def test_one_subtraction_seldom_shows_that_she_was_there(logs):
    clue = disclosure.mean_gap([hours(10, 11)])
    assert disclosure.guessed_right(logs, clue, keys=120, seed=2) <= 0.7
    exact = tuple(Workspace(city.path) for city in logs)

    def exact_gap(city):
        zone, hall = disclosure.zone_and_hall(city, hours(10, 11))
        return zone["people"] - hall["people"]

    assert disclosure.guessed_right(exact, exact_gap, keys=2, seed=2) == 1


def test_one_subtraction_misses_her_age_and_never_shows_her_gender(logs):
    errors = [disclosure.age_error(city) for city in under_many_keys(logs[1], 60, seed=3)]
    assert np.nanmedian(errors) >= 10
    assert logs[1].stats(by="zone")["women"].isna().all()


def test_the_link_has_few_windows_to_average(logs):
    windows = disclosure.windows_with_her(Scope.of_link(5))
    assert len(windows) == 7
    assert disclosure.guessed_right(logs, disclosure.mean_gap(windows), keys=25, seed=4) <= 0.9


def test_the_same_people_in_another_window_get_other_noise(logs):
    gaps = [
        np.ptp([city.window(*hours(hour, hour + 1)).people() for hour in (8, 9, 13)])
        for city in under_many_keys(logs[0], 20, seed=5)
    ]
    assert 0.3 < np.mean(np.array(gaps) > 0) < 1


def test_large_places_are_within_a_tenth(build):
    city = build(*(f"{people(size, f's{size}-')} P{size} 10:00" for size in range(50, 70)))
    city = Workspace(city.path)
    assert disclosure.share_within_a_tenth(city, [(None, None)], keys=30, seed=6) >= 0.95


def test_asking_again_or_asking_a_copy_without_the_key_gives_the_same_answer(build, tmp_path):
    city = build(*(f"{people(9 + n)} P{n} 1{n}:00 age=3{n}" for n in range(9)), min_people=5)
    copy = shutil.copytree(city.path, tmp_path / "copy")
    (copy / "pseudonym.key").unlink()
    assert plain(city.published().stats()) == plain(Workspace(copy).published().stats())
    assert plain(city.published().stats()) != plain(city.stats())


def test_min_people_1_blurs_nothing(build):
    city = build(*walk("ann", "ABC"), "bob A 10:00 age=41")
    assert plain(city.published().stats()) == plain(city.stats())
    assert plain(city.published().flows()) == plain(city.flows())


def test_a_figure_is_the_same_wherever_it_is_shown(build):
    lines = [*walk(people(40), "ABC"), *walk(people(23, "q"), "BC")]
    city = build(*lines, min_people=5, access_points=ACCESS_POINTS).published()
    stats, flows = city.stats().set_index("ap"), city.flows()
    assert (stats["people"] % 5 == 0).all() and (flows["moves"] % 5 == 0).all()
    assert city.details("B").people == stats["people"]["B"]
    assert values(city.details("C").arrivals, "moves") == values(flows[:1], "moves")
    assert city.top_routes()["score"][0] == flows["moves"].sum()
    chances = city.forecast(at("10:02"), "hindsight").from_ap("B")
    assert np.allclose(chances.sum(axis=1), 1) and chances["C"][2] > 0.9


def test_a_published_backtest_has_round_counts_and_nearly_the_same_scores(build):
    city = build(*walk(people(200), "ABC"), *walk("her", "XY"), "last A 11:00", min_people=5)
    exact, published = (
        each.backtest(at("10:00"), at("10:05"), models=["markov"])
        for each in (city, city.published())
    )
    assert (published.scores["cases"] % 5 == 0).all() and set(published.places["ap"]) == set("ABC")
    assert np.allclose(published.scores["brier"], exact.scores["brier"], atol=0.03)


def test_one_restless_device_does_not_stand_out(build):
    flapping = [f"x {'AB'[n % 2]} {11 + n // 30}:{n % 30 * 2:02}" for n in range(120)]
    city = build(*walk(people(20), "AB"), *flapping, min_people=5)
    assert city.flows()["moves"].max() == 80
    moves = [city.flows()["moves"].max() for city in under_many_keys(city.published(), 10, seed=7)]
    assert 19 <= np.mean(moves) <= 23


def test_many_small_flows_are_left_out_with_their_share(build):
    lone = [line for n in range(30) for line in walk(f"w{n}", [f"X{n}", f"Y{n}"])]
    city = build(*walk(people(90), "AB"), *lone, min_people=5)
    assert city.flows().attrs[WITHHELD_SHARE] == 0.25
    published = next(under_many_keys(city.published(), 1, seed=8))
    assert 0.17 <= published.flows().attrs[WITHHELD_SHARE] <= 0.33
    assert 110 <= published.window().people() <= 130


def test_a_report_is_published_unless_it_is_asked_to_be_exact(logs, tmp_path):
    city, path = Workspace(logs[1].path), tmp_path / "report.html"
    urmove.write_report(city, path)
    assert "published figures" in path.read_text() and "<b>13</b>" not in path.read_text()
    urmove.write_report(city, path, exact=True)
    assert "published figures" not in path.read_text() and "<b>13</b>" in path.read_text()


def test_a_large_group_hidden_for_a_small_one_is_given_roughly(build, tmp_path):
    """The round figure is the same however many are in the small group."""
    for women, unstated in [(769, 2), (767, 4), (770, 1)]:
        lines = [f"{people(women)} A 10:00 gender=F", f"{people(800, 'm')} A 10:00 gender=M"]
        city = build(*lines, f"{people(unstated, 'u')} A 10:00", min_people=5)
        assert pd.isna(city.stats()["women"][0])
        assert city.details("A").genders.attrs["about"] == {"women": 770}
    urmove.write_report(city, tmp_path / "report.html", exact=True)
    assert "about 770" in (tmp_path / "report.html").read_text()
