"""The public API gives what a literal reading of the definitions gives."""

import brute_force as brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_logs import POSITIONS, TIMEZONE, ZONES, imported, logs, moment, windows
from tiny_logs import values

import urmove

randoms = st.randoms(use_true_random=True)
timeouts = st.sampled_from([900, 60, 2100])
FIGURES = ["people", "visits", "mean_duration_s", "median_duration_s", "mean_age"]
GENDERS = ["women", "men", "other_gender", "unknown_gender"]


def levels(rows, timeout=900):
    visits = brute.visits(rows, timeout, POSITIONS)
    return {"ap": visits, "zone": brute.by_zone(visits, ZONES)}.items()


def published(figures, min_people):
    if figures["people"] < min_people:
        return [True, *[None] * 10]
    shared = any(code and count > 1 for code, count in figures["languages"].items())
    aged = figures["people"] - figures["decades"][None]
    return [
        False,
        *(figures[name] for name in FIGURES[:-1]),
        figures["mean_age"] if aged >= min_people else None,
        *brute.breakdown(figures["genders"], ["F", "M", "other", None], min_people),
        brute.majority(figures["languages"], min_people) if shared or min_people == 1 else None,
    ]


@settings(max_examples=20)
@given(logs(), timeouts, randoms)
def test_stats(rows, timeout, random):
    with imported(rows, timeout=timeout) as city:
        for by, visits in levels(rows, timeout):
            for window in windows(rows, random):
                expected = brute.stats(rows, visits, *window, TIMEZONE)
                least = random.choice([1, 1, 2, 3, 5])
                shown = urmove.Workspace(city.path, min_people=least)
                table = shown.stats(*map(moment, window), by=by)
                assert table["ap"].tolist() == sorted(expected)
                for ap, *row in values(
                    table, "ap", "suppressed", *FIGURES, *GENDERS, "main_language"
                ):
                    assert row == pytest.approx(published(expected[ap], least))
                assert table.attrs["withheld_rows"] == table["suppressed"].sum()


@settings(max_examples=15)
@given(logs(), st.sampled_from([1, 2, 3]))
def test_decades_and_languages(rows, least):
    expected = brute.stats(rows, brute.visits(rows, 900, POSITIONS), 0, 2**32, TIMEZONE)
    with imported(rows, min_people=least) as city:
        for ap, figures in expected.items():
            details = city.details(ap)
            if figures["people"] < least:
                assert details.decades.empty and details.languages.empty
                continue
            decades = brute.breakdown(figures["decades"], [*range(10), None], least)
            assert [n for (n,) in values(details.decades.to_frame("n"), "n")] == decades
            spoken = ["de", "en", "fr", None]
            counts = brute.breakdown(figures["languages"], spoken, least)
            assert details.languages.to_dict() == {
                code or "unknown": n for code, n in zip(spoken, counts, strict=True) if n
            }


@given(logs(), timeouts, st.sampled_from([60, 60, 0, 120]), randoms)
def test_flows_graph_and_routes(rows, timeout, bounce, random):
    with imported(rows, timeout=timeout, bounce=bounce) as city:
        assert city.info()["visits"] == len(brute.visits(rows, timeout, POSITIONS))
        for by, visits in levels(rows, timeout):
            trips = brute.trips(visits, bounce)
            for window in windows(rows, random):
                least, k = random.choice([1, 1, 2, 3]), random.choice([1, 5, 100])
                shown = urmove.Workspace(city.path, min_people=least)
                results = shown.window(*map(moment, window), by=by)

                flows, table = brute.flows(trips, *window, least), results.flows()
                assert sorted(values(table, "origin", "destination", "moves", "people")) == sorted(
                    pair + counts for pair, counts in flows.items()
                )
                assert table.attrs["withheld_rows"] == len(brute.flows(trips, *window)) - len(flows)
                assert {(a, b): n for a, b, n in results.graph().edges(data="weight")} == {
                    pair: moves for pair, (moves, _) in flows.items()
                }
                assert values(results.top_routes(k), "route", "score") == brute.top_routes(
                    trips, *window, k, least
                )


@settings(max_examples=25)
@given(logs(), st.sampled_from([1, 1, 2, 3]), randoms)
def test_hindsight(rows, least, random):
    with imported(rows, min_people=least) as city:
        for by, visits in levels(rows):
            for visit in random.sample(visits, 2):
                at = visit.start + random.choice([0, 0, -60, 7])
                table = city.forecast(moment(at), "hindsight", by=by).from_ap(visit.ap)
                for row, chances, supported in zip(
                    table.to_dict("records"),
                    brute.hindsight(visits, at, visit.ap),
                    brute.well_supported(visits, at, visit.ap, least),
                    strict=True,
                ):
                    expected = {s: p for s, p in chances.items() if s in supported}
                    if pooled := sum(p for s, p in chances.items() if s not in supported):
                        expected[brute.ELSEWHERE] = pooled
                    assert {s: p for s, p in row.items() if p > 0} == pytest.approx(expected)
