import pytest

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
        ["H", 30_000, 1],
        ["W", 28_800, 1],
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
    assert "learnt from the whole log" in replay.notes[0]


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
