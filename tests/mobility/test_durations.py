import pandas as pd
import pytest
from habit_logs import moment, wanderers
from scipy import stats
from tiny_logs import at, people, values

from urmove import import_logs


def test_the_study_agrees_with_pandas_and_scipy(load):
    log = pd.DataFrame(
        {"user": r.user, "ap": r.ap, "start": moment(r.start), "duration": r.end - r.start}
        for r in wanderers()
    )
    study = load(log, timezone="Asia/Kolkata").durations()
    start, length = log["start"].dt.tz_convert("Asia/Kolkata"), log["duration"]
    of_day = (start - start.dt.normalize()).dt.total_seconds()
    assert study.summary.to_dict() == pytest.approx(
        {
            "visits": len(log),
            "mean_s": length.mean(),
            "median_s": length.median(),
            "deviation_s": length.std(),
            "pearson": stats.pearsonr(length, of_day).statistic,
            "spearman": stats.spearmanr(length, of_day).statistic,
        }
    )
    for low, high, visits in values(study.distribution, "from_s", "to_s", "visits"):
        assert visits == length.between(low, high, inclusive="left").sum()
    for table, key in [(study.by_hour, start.dt.hour), (study.over_time, start.dt.floor("h"))]:
        groups = length.groupby(key)
        assert table.iloc[:, 0].tolist() == list(groups.groups)
        assert table["mean_s"].tolist() == pytest.approx(groups.mean().tolist())
        assert table["p90_s"].tolist() == pytest.approx(groups.quantile(0.9).tolist())


def test_a_long_log_has_one_row_for_the_day_the_clocks_change(build):
    lines = "ann A 25T01:00", "bob A 25T12:00", "ann A 26T12:00"
    log = pd.DataFrame([{"user": "cy", "ap": "A", "start": "2015-09-01T10:00"}])
    city = build(*lines, timezone="Europe/Paris")
    course = import_logs(city.path, log, min_people=1, quiet=True).durations().over_time
    days = course["time"].dt.strftime("%d %H:%M").tolist()
    assert (days, course["visits"].tolist()) == (["01 00:00", "25 00:00", "26 00:00"], [1, 2, 1])


def test_figures_rest_on_people_not_visits(build):
    brief = [f"ann C 09:0{minute} 09:0{minute}:20" for minute in range(6)]
    lines = f"{people(5)} A 10:00 10:01", f"{people(6)} B 11:00 12:00"
    city = build(*brief, *lines, min_people=5)
    study = city.durations()
    # The hour with five is withheld too, or the total would give ann's back.
    for table in (study.by_hour, study.over_time):
        assert values(table, "visits", "mean_s") == [(None, None), (None, None), (6, 3600)]
    assert study.distribution["visits"].sum() == 6
    assert values(study.places, "ap", "kind") == [("A", "pass"), ("B", "stay")]
    assert city.durations(at("09:00"), at("09:30")).summary.isna().all()


def test_a_window_with_no_visit(build):
    study = build("ann A 10:00").durations(at("12:00"), at("13:00"))
    assert study.summary["visits"] == 0
    assert study.over_time.empty
