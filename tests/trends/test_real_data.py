"""MiBici's trips, from the scheme's open data, which are not ours to ship."""

import numpy as np
import pandas as pd
import pytest

import urmove


@pytest.fixture(scope="module")
def city(kth_files, tmp_path_factory):
    """January to March, with station 51 taken out for three days and station 11 made busier."""
    folder = kth_files.parent / "mibici"
    trips = pd.concat(pd.read_csv(folder / f"trips_2015_0{month}.csv.gz") for month in (1, 2, 3))
    day = trips["Inicio_del_viaje"].str[:10]

    def uses(station):
        return (trips[["Origen_Id", "Destino_Id"]] == station).any(axis=1)

    more = trips[uses(11) & day.between("2015-03-23", "2015-03-27")]
    trips = trips[~(uses(51) & day.between("2015-03-03", "2015-03-05"))]
    log = pd.concat([trips, more.assign(Usuario_Id=more["Usuario_Id"] + 10**6)])
    path = tmp_path_factory.mktemp("mibici") / "city"
    return urmove.import_logs(path, log, access_points=folder / "stations.csv", quiet=True)


def workweeks(city, before, after):
    periods = [(day, day + pd.Timedelta(days=5)) for day in pd.to_datetime([before, after])]
    return city.compare(*periods)


def test_an_outage_that_was_put_in_is_found_and_named(city):
    left_out = workweeks(city, "2015-02-23", "2015-03-02").left_out.query("ap == '51'")
    assert [day.day for day in left_out["day"]] == [3, 4, 5]


def test_between_ordinary_weeks_few_changes_are_beyond_chance(city):
    places = workweeks(city, "2015-02-16", "2015-02-23").places.query("status == 'ok'")
    assert np.mean(places["change_percent"].abs() > 10) > 0.4
    assert places["beyond_chance"].mean() <= 0.1
    doubled = workweeks(city, "2015-02-23", "2015-03-23").places.set_index("ap").loc["11"]
    assert doubled["beyond_chance"] and doubled["low"] > 0
