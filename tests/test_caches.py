"""All caches share one budget of memory."""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import urmove
from urmove.common import caches
from urmove.common.caches import Budget, Memory
from urmove.common.weighing import weigh
from urmove.dashboard.ui.remembering import remembered
from urmove.forecast.habits.kept_fits import Turns

MB = 10**6


@pytest.fixture
def budget(monkeypatch):
    monkeypatch.setenv("URMOVE_MEMORY_MB", "100")
    monkeypatch.setattr(caches, "BUDGET", Budget())
    return caches.BUDGET


def block(megabytes):
    return np.empty(megabytes * MB, np.uint8)


def keys(memory):
    return [key for key, _ in memory.entries()]


@pytest.mark.parametrize(
    "hold",
    [
        lambda array: array[:10],
        lambda array: sliding_window_view(array, 15),
        lambda array: {"twice": [array, array[::2]]},
        lambda array: lambda: array,
        lambda array: SimpleNamespace(table=pd.DataFrame({"a": array})),
        pa.array,
    ],
)
def test_a_value_weighs_what_it_keeps_alive(hold):
    assert weigh(hold(block(3)))[0] == pytest.approx(3 * MB, rel=0.05)


def test_the_least_recently_used_of_all_caches_go_first(budget):
    one, other = Memory(9), Memory(9)
    other.get("small", lambda: "text")
    one.get("a", lambda: block(40))
    other.get("b", lambda: block(40))
    one.get("a", pytest.fail)
    one.get("c", lambda: block(40))
    assert budget.enforce() < 100 * MB
    assert (keys(one), keys(other)) == (["a", "c"], ["small"])


def test_values_that_grew_are_weighed_again_and_go_with_all_that_hold_them(budget):
    fits, answers = Memory(9), Memory(9)
    fit = fits.get("old", list)
    answers.get("of old", lambda: [fits.get("old", list)])
    fit.append(block(60))
    assert budget.enforce() == pytest.approx(60 * MB, rel=0.01)
    fits.get("new", lambda: block(60))
    budget.enforce()
    assert (keys(fits), keys(answers)) == (["new"], [])


def test_a_value_larger_than_the_budget_stays_until_room_is_needed_for_the_next(budget):
    memory = Memory(9)
    first = weakref.ref(memory.get("first", lambda: block(150)))
    budget.enforce()
    assert first() is not None
    assert memory.get("second", first, grows_to_bytes=150 * MB) is None


def test_a_value_is_made_once_for_many_threads_and_again_after_a_failure(budget):
    memory, made, together = Memory(1), [], threading.Barrier(4)
    with pytest.raises(ZeroDivisionError):
        memory.get("key", lambda: 1 / 0)

    def ask(number):
        together.wait()
        return memory.get("key", lambda: made.append(number) or number)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == set(made)
    assert len(made) == 1


def test_a_budget_that_is_no_number_is_explained(budget, monkeypatch):
    monkeypatch.setenv("URMOVE_MEMORY_MB", "2GB")
    with pytest.raises(urmove.UrmoveError, match="URMOVE_MEMORY_MB must be a number"):
        budget.enforce()


def test_live_rows_leave_no_old_days_or_answers_behind(tmp_path, budget):
    row = "user,ap,start\nann,a,2015-10-03 16:0{}"
    places = pd.DataFrame({"ap": ["a"], "lat": [60.0], "lon": [25.0]})
    city = urmove.import_logs(tmp_path / "city", access_points=places, timezone="UTC", quiet=True)
    intake, answers = urmove.Intake(city), []
    window = remembered(9)(lambda city: city.window("2015-10-03", "2015-10-04"))
    for minute in range(6):
        intake.add(row.format(minute).encode())
        window(city).stats()
        answers.append(weakref.ref(window(city)))
    assert [answer() is not None for answer in answers] == [False] * 4 + [True] * 2
    held = [type(entry.value).__name__ for each in budget.memories for _, entry in each.entries()]
    assert held.count("Visits") == 1


def test_those_who_need_the_fit_in_memory_forecast_first():
    turns, order = Turns(), []

    def forecast(fit):
        with turns.take(fit):
            order.append(fit)

    with ThreadPoolExecutor(4) as pool, turns.take("May"):
        for count, fit in enumerate(["June", "May", "June", "May"], 1):
            pool.submit(forecast, fit)
            while len(turns._waiting) < count:
                time.sleep(0.001)
    assert order == ["May", "May", "June", "June"]
