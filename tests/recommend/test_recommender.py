import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from tiny_logs import ACCESS_POINTS, people, walk

import urmove
from urmove.recommend.features import FEATURES

COLUMNS = ["name", "category", "lat", "lon", "languages", "opening_hours"]
SERVICES = [
    ("Crêperie", "cafe", 47.4701, -0.5501, "French, en", None),
    ("Kaffee", "cafe", 47.4699, -0.5499, "de", None),
    ("Zinc", "bar", 47.4702, -0.5502, None, None),
    ("Night", "bar", 47.4700, -0.5500, None, "Mo-Su 20:00-02:00"),
    ("Kiosk", "shop", 47.4731, -0.5561, None, "Sa 09:00-12:00"),  # at D, 560 m away
    ("Far", "shop", 47.48, -0.55, None, None),
]


def table(*more):
    return pd.DataFrame([*SERVICES, *more], columns=COLUMNS)


@pytest.fixture
def city(build):
    lines = [*walk(people(6), "AD"), "ann A 10:20 11:00 language=en age=70", "bob C 10:25"]
    return build(*lines, access_points=ACCESS_POINTS, services=table())


def offers(recommender, k=20):
    return {each.name: each for each in recommender.recommend(recommender.context("ann"), k)}


def test_the_context(city):
    recommender, told = urmove.Recommender(city), urmove.Told(weather="rain", device="tablet")
    context = recommender.context("ann", told=told)
    assert (context.state, context.device, context.profile.age) == ("static", "tablet", 70)
    around = context.environment
    assert (around.place.name, f"{around.time:%H:%M}", around.weather) == (
        "Square",
        "10:25",
        "rain",
    )
    assert (around.crowd, around.crowd_language) == (1, "en")
    assert [(each.place.ap, each.chance) for each in context.forecast] == [("D", 1)]
    assert recommender.context("ann", "2015-10-17 10:21").state == "mobile"
    private = urmove.Recommender(urmove.Workspace(city.path, min_people=7)).context("ann")
    assert (private.environment.crowd, private.forecast) == (None, ())


def test_candidates_are_open_and_near_the_person_or_where_they_are_heading(city):
    found = offers(urmove.Recommender(city))
    assert set(found) == {"Crêperie", "Kaffee", "Zinc", "Kiosk"}
    assert (next(iter(found)), list(found)[-1]) == ("Crêperie", "Kaffee")
    assert found["Crêperie"].reason == "10 m from here; in English"
    assert found["Kiosk"].reason == "10 m from Station, a likely next stop"


def test_it_learns_once_from_each_answer_and_remembers_over_a_restart(city):
    recommender = urmove.Recommender(city)
    for _ in range(15):
        for name, offer in offers(recommender).items():
            assert recommender.feedback(offer.id, int(name == "Zinc"))
            assert not recommender.feedback(offer.id, 1)
    restarted = urmove.Recommender(urmove.Workspace(city.path, min_people=1))
    assert not restarted.feedback(offer.id, 1)
    restarted.knowledge()
    before, after = offers(recommender), offers(restarted)
    assert next(iter(after)) == "Zinc"
    for name, offer in after.items():
        old = before[name]
        assert (offer.expected, offer.bonus) == (old.expected, old.bonus)

    # Zinc closes, and a new bar and a new café open on one spot.
    new = [
        (name, kind, 47.4702, -0.5502, None, None) for name, kind in [("B", "bar"), ("C", "cafe")]
    ]
    urmove.import_logs(city.path, services=table(*new).query("name != 'Zinc'"), quiet=True)
    found = offers(restarted)
    assert found["B"].expected > found["C"].expected + 0.3
    assert found["B"].bonus > found["Crêperie"].bonus


def test_the_penalty_on_repeats_follows_each_user(build):
    city = build("ann,bob A 10:20 11:00", access_points=ACCESS_POINTS, services=table())
    recommender = urmove.Recommender(city)

    def best(user):
        return recommender.recommend(recommender.context(user), 1)[0]

    first, second = best("ann"), best("ann")
    assert (first.penalty, second.penalty) == (0, 0) and first.name != second.name
    assert offers(recommender)[first.name].penalty == pytest.approx(0.5 / 6, abs=1e-4)
    bobs = best("bob")
    assert (bobs.name, bobs.penalty) == (first.name, 0)
    assert not (city.path / "recommender.sqlite").exists()


def test_a_file_that_counted_repeats_over_everyone_keeps_what_it_learnt(city):
    recommender = urmove.Recommender(city)
    untaught = offers(recommender)["Zinc"]
    recommender.feedback(untaught.id, 1)
    with closing(sqlite3.connect(city.path / "recommender.sqlite")) as book, book:
        book.execute("create table shown (service text primary key, times integer)")
        book.execute("insert into shown values (?, 900)", [untaught.service])
    restarted = urmove.Recommender(city)
    taught = offers(restarted)["Zinc"]
    assert taught.expected > untaught.expected and taught.penalty == 0
    assert not restarted.feedback(untaught.id, 1)


def test_what_is_stored_names_no_user_and_keeps_its_features(city):
    recommender = urmove.Recommender(city)
    recommender.feedback(offers(recommender)["Zinc"].id, 1)
    assert b"ann" not in (city.path / "recommender.sqlite").read_bytes()
    # Stored sums follow these. To change them, migrate the notebook.
    assert " ".join(FEATURES) == (
        "constant near ahead language mobile static young middle old woman man foreign morning "
        "lunch afternoon evening weekend crowd sun wet laptop tablet commuting working shopping "
        "sightseeing leisure"
    )


def test_an_id_from_another_workspace_is_refused(city, build):
    other = build("ann A 10:20", access_points=ACCESS_POINTS, services=table())
    with pytest.raises(urmove.UrmoveError, match="not the id of a recommendation made here"):
        urmove.Recommender(city).feedback(offers(urmove.Recommender(other))["Zinc"].id, 1)


def test_faulty_services_are_listed_and_none_at_all_is_explained(build):
    faulty = [("", "bar", 47.47, -0.55, None, None), ("X", "bar", None, None, None, None)]
    faulty += [
        ("Y", "bar", 47.47, -0.55, "Klingon!", None),
        ("Z", "bar", 47.47, -0.55, None, "9-5"),
    ]
    report = build("ann A 10:00", services=table(*faulty)).import_report
    assert report.rejected["line"].tolist() == [7, 8, 9, 10]
    with pytest.raises(urmove.UrmoveError, match="no services to recommend"):
        offers(urmove.Recommender(build("ann A 10:00")))
