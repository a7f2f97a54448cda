import os
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def files(write):
    """Those with the feature like service 1, and the others service 0. Nobody likes service 2."""
    contexts = [f"{n};{n % 2};person{n // 2}" for n in range(400)]
    rewards = [f"{n};{s};{int(s == n % 2)};person{n // 2}" for n in range(400) for s in range(3)]
    return write(*contexts, name="contexts.txt"), write(*rewards, name="rewards.txt")


def scores(outcome):
    return {
        row["policy"]: (float(row["accuracy"]), float(row["diversity"])) for row in outcome.rows
    }


def test_it_learns_what_the_context_tells(run, files, write):
    options = "--shuffles", 2
    outcome = run("recommend", "evaluate", *files, *options)
    assert "400 contexts, 3 services, 1 features" in outcome.err
    found = scores(outcome)
    assert found["LinUCB"][0] > 0.9
    assert found["random"][0] == pytest.approx(1 / 3, abs=0.05)
    assert found["best single service, in hindsight"][0] == 0.5
    headed = [
        write(header, *path.read_text().replace(";", ",").split(), name=f"{path.stem}.csv")
        for header, path in zip(
            ["context,odd,who", "context,service,reward,who"], files, strict=True
        )
    ]
    assert scores(run("recommend", "evaluate", *headed, *options)) == found
    pd.read_csv(headed[1]).iloc[:, ::-1].astype({"context": float}).to_csv(headed[1], index=False)
    assert scores(run("recommend", "evaluate", *headed, *options)) == found


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "lacks 1 rewards"),
        ("399;2;5;x", "line 1200 has a reward"),
        ("399;2;?;x", "line 1200, column 3"),
    ],
)
def test_faulty_rewards(run, files, write, line, message):
    rewards = write(*files[1].read_text().split()[:-1], line, name="faulty.txt")
    assert message in run("recommend", "evaluate", files[0], rewards).err


@pytest.mark.skipif("URMOVE_REAL_DATA" not in os.environ, reason="it needs the real data")
def test_on_gutowskis_angers_set(run):
    folder = Path(os.environ["URMOVE_REAL_DATA"]) / "rs-asm"
    files = folder / "descriptions.txt", folder / "predictions.txt"
    outcome = run("recommend", "evaluate", *files, "--services", folder / "classes.txt")
    assert "2,152 contexts, 18 services, 55 features" in outcome.err
    found = scores(outcome)
    assert found["LinUCB"][0] >= 0.56
    assert found["LinUCB with one penalty for everyone"][1] >= 0.65
    repeats = {row["policy"]: float(row["repeats"]) for row in outcome.rows}
    assert repeats["LinUCB"] < repeats["LinUCB without the penalty"] / 2
    assert found["random"] == pytest.approx((0.31, 0.98), abs=0.01)
    assert found["best single service, in hindsight"] == pytest.approx((0.59, 0.03), abs=0.01)
