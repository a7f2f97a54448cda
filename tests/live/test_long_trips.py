"""Rows of devices that never leave give what one import gives, and read only the last days."""

from random import Random

import pandas as pd
import pytest
from brute_force import DAY
from random_kinds import BEGINNING
from random_logs import APS, add, moment
from stored_visits import derived_again

import urmove
from urmove.pipeline.visiting import Rules


def sessions(random, days):
    """Back to back, with rare moves, bounces and gaps."""
    rows = []
    for user, restlessness in enumerate([0, 0.01, 0.05, 0.4]):
        time, ap = BEGINNING, random.choice(APS)
        while time < BEGINNING + days * DAY:
            length = random.choice([20, 3600, 20_000, 30_000, 40_000])
            ap = random.choice(APS[:4]) if random.random() < restlessness else ap
            rows.append((f"user{user}", ap, moment(time), moment(time + length)))
            time += length + random.choice([0] * 12 + [-10, 5, 800])
    return pd.DataFrame(rows, columns=["user", "ap", "start", "end"]).assign(time=lambda t: t.start)


def updates(random, days):
    """Long sessions with interim updates, of which some roam, start anew or tell no duration."""
    rows = []
    for user, restlessness in enumerate([0, 0.01, 0.05, 0.3]):
        time = began = BEGINNING
        ap, is_bare = random.choice(APS), random.random() < 0.2
        rows.append((f"user{user}", ap, moment(time), "start", None))
        while (time := time + random.choice([600, 20_000, 40_000])) < BEGINNING + days * DAY:
            lasted = None if is_bare else time - began + random.choice([0, 0, 1])
            is_over = random.random() < restlessness
            rows.append((f"user{user}", ap, moment(time), "stop" if is_over else "update", lasted))
            ap = random.choice(APS[:4]) if random.random() < restlessness or is_over else ap
            if is_over:
                time = began = time + random.choice([0, 30])
                rows.append((f"user{user}", ap, moment(time), "start", None))
    return pd.DataFrame(rows, columns=["user", "ap", "time", "event", "duration"])


@pytest.mark.parametrize("seed", [0])
@pytest.mark.parametrize("kind", [sessions, updates])
def test_they_give_what_one_import_gives(tmp_path, kind, seed):
    random = Random(seed)
    rows = kind(random, 18).sort_values("time", kind="stable")
    rows = rows.drop(columns="time") if kind is sessions else rows
    first, later = rows[: 3 * len(rows) // 4], rows[3 * len(rows) // 4 :]
    city = add(tmp_path / "city", first, bounce=random.choice([60, 2000]))
    intake, batches = urmove.Intake(city), [later[n : n + 7] for n in range(0, len(later), 7)]
    batches.insert(random.randrange(len(batches)), batches.pop(random.randrange(len(batches))))
    for batch in [*batches, random.choice(batches)]:
        intake.add(batch.to_csv(index=False).encode())
    live, again = derived_again(city)
    assert live == again


@pytest.mark.parametrize("is_event", [False, True])
def test_a_batch_derives_only_the_last_days_again(tmp_path, monkeypatch, is_event):
    def told(days):
        rows = pd.DataFrame({"user": "printer", "ap": "a"}, days)
        times = [moment(BEGINNING + day * DAY) for day in days]
        if is_event:
            return rows.assign(time=times, event="update", duration=rows.index * DAY)
        return rows.assign(start=times, end=[moment(BEGINNING + (day + 1) * DAY) for day in days])

    city, counts, apply = add(tmp_path / "city", told(range(1, 40))), [], Rules.apply
    with monkeypatch.context() as patch:
        patch.setattr(Rules, "apply", lambda *a: counts.append(len(a[1].user)) or apply(*a))
        assert not len(urmove.Intake(city).add(told([40])).new_users)
    assert max(counts) <= 11
    assert city.info()["visits"] == 1
    live, again = derived_again(city)
    assert live == again
