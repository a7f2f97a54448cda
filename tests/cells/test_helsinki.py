"""The Helsinki group's own log, which is not ours to ship."""

import os
from pathlib import Path

import pandas as pd
import pytest

from urmove.cells import Replay, read_log


@pytest.fixture(scope="module")
def folder():
    if "URMOVE_REAL_DATA" not in os.environ:
        pytest.skip("URMOVE_REAL_DATA does not name the folder of real data")
    return Path(os.environ["URMOVE_REAL_DATA"]) / "helsinki-cells"


def test_with_the_authors_bases(folder):
    replay = Replay(read_log(folder / "cells.csv", bases=folder / "bases.csv"))
    scores = replay.evaluate().set_index("model")
    assert set(zip(scores["cells"], scores["familiar_cells"], strict=True)) == {(9874, 2120)}
    accuracies = scores[["accuracy", "familiar_accuracy"]]
    prototypes = {"f2": [0.387, 0.550], "f4": [0.389, 0.572], "routes": [0.410, 0.659]}
    for model, expected in prototypes.items():
        assert list(accuracies.loc[model]) == pytest.approx(expected, abs=0.03)
    assert (accuracies.loc["blend"] >= [0.48, 0.65]).all()
    for half in (slice(None, 4937), slice(4937, None)):
        blend, routes = (replay.predictions(model)[half] for model in ("blend", "routes"))
        assert blend["hit"].mean() > routes["hit"].mean()


def test_with_learnt_bases(folder):
    replay = Replay(read_log(folder / "cells.csv"))
    theirs = set(pd.read_csv(folder / "bases.csv", dtype=str)["cell"])
    assert len(theirs & set(replay.bases["cells"].explode())) >= 33
    assert len(replay.bases) < 70
    blend, routes = replay.evaluate(["blend", "routes"]).itertuples()
    assert blend.accuracy > max(routes.accuracy, 0.27)
    assert min(blend.familiar_accuracy, routes.familiar_accuracy) > 0.35
