import random
from dataclasses import replace

import pytest

from urmove.cells import Replay, read_log

DAY = "H:600 a b W:480 b a H:356 "


def test_flipping_makes_a_cluster_named_after_its_longest_stay(play):
    assert play("x a:5 b:4 a:5 b:4 a:5 y").clusters == {"a": ("a", "b")}


@pytest.mark.parametrize(
    "path",
    [
        "x a:2 b:2 a:2 b:2 y",  # under ten minutes
        "x a:60 b:2 a:20 b:2 y",  # one stay outweighs the rest
        "x a:9 b:9 a:9 y",  # b is seen once
        "x a:9 b:9 0 a:9 b:9 y",  # service was lost
    ],
)
def test_what_is_no_cluster(play, path):
    assert play(path).clusters == {}


def test_cells_three_transitions_apart_are_no_cluster(play):
    assert play("x a:5 b:5 c:5 d:5 c:5 b:5 a:5 0 d:5 0").clusters == {}


def test_overlapping_clusters_unite(play):
    clusters = play("a:5 b:5 " * 3 + "x y z " + "b:5 c:5 " * 3 + "q").clusters
    assert clusters == {"b": ("b", "a", "c")}


def test_bases_cover_nine_tenths_of_the_time(play):
    bases = play("H:400 a:30 W:480 a:20 H:100 b").bases
    assert bases[["base", "time_s", "arrivals"]].values.tolist() == [
        ["H", 30_000, 0],
        ["W", 28_800, 0],
    ]


def test_old_time_fades_and_old_bases_stay(play):
    # Unaged, the last day would be a twentieth of the time. Aged, it is over a tenth.
    replay = play("G:960 " + "H:1439 x " * 18 + "N:1440 x")
    assert set(replay.bases["base"]) == {"G", "H", "N"}


def test_a_cell_that_is_only_passed_is_no_base(play):
    assert list(play("0:950 a:3 b:3 0:10 H:1440 x").bases["base"]) == ["H"]


def test_arriving_at_a_learnt_base_takes_ten_minutes(play):
    replay = play(DAY * 2 + "a b W:9 c H:20 a")
    last = replay.trips.iloc[-1]
    assert (last["origin"], last["destination"]) == ("H", "H")
    assert list(replay.steps["cell"][last["first_step"] :]) == ["a", "b", "W", "c"]
    assert "learnt as the replay goes" in replay.notes[0]


def test_a_place_is_no_base_until_a_midnight_has_made_it_one(play):
    replay = play("H:60 a W:480 a H:900 a W:480 a H:60 a")
    assert replay.trips[["origin", "destination", "first_row"]].values.tolist() == [
        ["H", "W", 6],
        ["W", "H", 8],
    ]


def test_two_bases_that_prove_to_be_one_place_are_then_predicted_as_one(play):
    day = "H:480 a V:240 b W:240 a H:476 "
    replay = play(day * 3 + "H:60 a V:6 W:5 V:6 W:5 V:6 W:240 a H:60 a W:60 a")
    ((kept, gone),) = replay.clusters.values()
    assert gone in set(replay.trips["destination"]) and gone not in set(replay.bases["base"])
    assert replay.trips["destination"].iloc[-1] == kept
    assert set(replay.probabilities("blend")[-1]) == {"H", kept}
    assert replay.bases["arrivals"].sum() == len(replay.trips)


def test_a_base_has_the_name_of_any_of_its_cells(walk):
    log = read_log(walk("a:5 b:4 " * 120))
    assert list(Replay(replace(log, base_names={"b": "Home"})).bases["name"]) == ["Home"]


@pytest.fixture(scope="module")
def drifting(walk):
    """New places keep appearing, and the phone starts to flip between cells of old ones."""
    chance, words = random.Random(3), []
    for stay in range(90):
        place = chance.randrange(2 + stay // 15)
        words += [f"p{place}", f"q{chance.randrange(3)}"]
        if stay > 30 and chance.random() < 0.3:
            words += [f"A{place}:9 B{place}:8"] * 3
        words += [f"{chance.choice('AB')}{place}:{chance.randint(5, 500)}", f"r{place}"]
    return Replay(read_log(log := walk(" ".join(words)))), log


@pytest.mark.parametrize("rows", [90, 200, 310])
def test_learnt_bases_never_look_ahead(drifting, rows):
    whole, log = drifting
    early = Replay(read_log(log[:rows]))
    assert set(early.bases["cells"]) != set(whole.bases["cells"]), "later rows must matter"
    # The trip that ends in the last stay may yet be judged otherwise, as that stay goes on.
    steps = early.trips["first_step"].iloc[-1]
    assert steps > 20
    assert early.steps[:steps].equals(whole.steps[:steps])
    for model in ("routes", "blend"):
        assert early.probabilities(model)[:steps] == whole.probabilities(model)[:steps]


def test_lost_service_ends_a_trip_unscored(play):
    replay = play("a H b 0 c W d -1 W e H f", bases=["H", "W", "0"])
    assert replay.steps[["row", "cell", "origin", "actual"]].values.tolist() == [
        [10, "e", "W", "H"]
    ]


def test_a_pair_is_familiar_after_three_trips(play):
    trips = play("H a W W2 " * 5 + "H" + " b H" * 5, bases=["H", "W"]).trips
    assert list(trips["familiar"]) == [False] * 6 + [True] * 4 + [False] * 5


def test_the_graph_is_directed_and_skips_lost_service(play):
    edges = play("a b a b 0 c").log.graph
    assert edges.values.tolist() == [["a", "b", 2], ["b", "a", 1]]


@pytest.mark.parametrize(
    ("bases", "note"), [(None, "too short to have a base"), (["z"], "nothing to predict")]
)
def test_a_log_with_no_trip_gives_empty_tables_and_says_why(play, bases, note):
    replay = play("a b", bases)
    assert note in replay.notes[-1]
    assert replay.bases.empty and replay.predictions().empty and replay.by_week().empty
    assert list(replay.evaluate()["cells"]) == [0] * 5
