import pytest
from trends.counters import hourly, imported
from trends.wifi_with_counts import wifi_with_counts

ON = "2015-03-09"


def test_effect(run, load, tmp_path):
    counts = hourly(days=91)
    counts.loc[ON:, "A"] *= 1.5
    city = imported(load, counts)
    asked = "effect", city.path, "--place", "A", "--on", ON
    assert run(*asked).out == f"{city.effect(['A'], ON)}\n"
    controls = run(*asked, "--table", "controls").rows
    assert {row["ap"] for row in controls} == set("CDEFGH")
    run(*asked, "--days", 14, "--output", tmp_path / "answer.csv")
    _, days, percent, *_ = (tmp_path / "answer.csv").read_text().splitlines()[1].split(",")
    assert days == "14" and float(percent) == pytest.approx(50, abs=8)
    assert "too little history" in run(*asked[:-1], "2015-01-12").out
    nowhere = run("effect", city.path, "--on", ON)
    assert nowhere.status and "Say where the change was" in nowhere.err
    assert "needs a Wi-Fi log" in run("people", city.path).err


def test_people(run, tmp_path):
    outcome = run("people", wifi_with_counts(tmp_path / "city").path)
    assert [(row["ap"], float(row["factor"])) for row in outcome.rows] == [("a", 2), ("b", 3)]
    assert "stands for 2.50 people" in outcome.err and "40% off" in outcome.err
