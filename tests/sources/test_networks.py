"""The files in tests/inputs/networks: one small log, as networks and sensors write it."""

import json

import pytest
from network_logs import NETWORKS, PLAIN, SAME_AS_PLAIN, assert_is_plain, visits
from tiny_logs import values

import urmove
from urmove.sources.areas import read_areas


@pytest.fixture
def read(load):
    def read(log, table="aps.csv", **options):
        return load(NETWORKS / log, access_points=NETWORKS / table, **options)

    return read


@pytest.mark.parametrize(("log", "table", "options"), SAME_AS_PLAIN, ids=str)
def test_forms_of_the_plain_log(read, log, table, options):
    assert_is_plain(read(log, table, **options))


def test_the_report_names_the_kind_and_each_column(read):
    sources = read("radius_packets.csv", "tables/id_and_mac.csv").import_report.sources
    assert sources == [
        "id_and_mac.csv (3 access points; id = mac, name = name, lat = lat, lon = lon, "
        "other ids = id)",
        "radius_packets.csv (events: user = Calling-Station-Id, ap = Called-Station-Id, "
        "time = Timestamp, duration = Acct-Session-Time, event = Acct-Status-Type; "
        "not used: User-Name)",
    ]


def test_results_use_the_id_that_the_log_uses_and_take_any_other(read):
    city = read("tables/id_and_mac.log.csv", "tables/id_and_mac.csv")
    assert city.stats()["ap"].tolist() == ["1", "2", "3"]
    assert city.details("00-5E-00-10-0A-10").stats["name"] == "Gare"
    urmove.import_logs(city.path, access_points=NETWORKS / "tables/id_and_mac.csv", quiet=True)
    assert_is_plain(city)
    assert len(city.places()) == 3


def test_placeholders_are_rejected_by_line(read):
    assert read("placeholder_id.csv").import_report.rejected["line"].tolist() == [6, 7, 8, 9]


def test_a_session_with_no_stop_and_no_length_is_open(read):
    stats = read("radacct_open.csv").stats()
    assert values(stats, "name", "people", "mean_duration_s") == [("Gare", 2, 1050)]


def test_a_sensor_that_only_overhears_gets_no_visit(read):
    assert visits(read("sensors/overheard.csv")) == [("Parc", "09:00:00", "09:45:00")]


@pytest.mark.parametrize("log", ["one_file_each", "meraki_posts.jsonl"])
def test_sensors_that_are_not_named_on_each_row(read, log):
    city = read(f"sensors/{log}")
    assert [city.info()[name] for name in ("rows", "people", "moves")] == [4, 2, 2]
    assert city.info()["not_on_the_map"] == []


def test_areas_are_named_by_what_tells_them_apart():
    assert read_areas(NETWORKS / "areas/districts.geojson")["name"].tolist() == ["Ouest", "Est"]


def cells_in(name):
    return urmove.cells.read_log(NETWORKS / "cells" / f"{name}.csv")


def test_the_numbers_for_an_unknown_cell():
    assert sorted({*cells_in("unknown_cells").cells} - {""}) == [
        f"208-1-100-{cell}" for cell in (11, 12, 13, 14)
    ]


def test_two_phones_are_refused():
    with pytest.raises(urmove.UrmoveError, match="2 phones in its column 'device'"):
        cells_in("two_phones")


def test_a_second_sim_is_no_change_of_cell_but_roaming_is(write):
    assert cells_in("two_sims").cells == ["208-1-100-11"]
    rows = [f"2024-03-14 {9 + n:02}:00,{mcc},1,100,1{n}" for n, mcc in enumerate([208, 262, 208])]
    assert len(urmove.cells.read_log(write("time,mcc,mnc,lac,cid", *rows)).cells) == 3


def test_a_sectors_number_is_not_the_cell(write):
    log = cells_in("sector_ids")
    assert (len({*log.cells}), log.stays_s.tolist()) == (4, [60, 60, 60, 0])
    rows = [f"2024-03-14 09:0{n},{4001 + n},1" for n in range(3)]
    assert len(urmove.cells.read_log(write("time,eNB,CellID", *rows)).cells) == 3


@pytest.mark.parametrize(
    "log", ["meraki_events.json", "prime_client_sessions.json", "steel_belted.act"]
)
def test_vendors_forms(read, log):
    assert_is_plain(read(f"../vendors/{log}"))


@pytest.mark.parametrize("log", ["meraki_scanning_v3.json", "arista_connection_logs.json"])
def test_vendors_forms_with_no_ends(read, log):
    assert [visit[:2] for visit in visits(read(f"../vendors/{log}"))] == [
        visit[:2] for visit in PLAIN
    ]


def test_a_client_with_an_empty_list_is_read_from_its_summary(load, write):
    fix = {"time": 1710403200, "rssiRecords": [{"apMac": "A", "rssi": -50}]}
    latest = {"time": 1710403500, "nearestApMac": "B", "nearestApRssi": -50}
    clients = [
        {"clientMac": "ann", "locations": [fix]},
        {"clientMac": "bob", "locations": [], "latestRecord": latest},
    ]
    city = load(write(json.dumps({"observations": clients}), name="post.json"))
    assert [visit[:2] for visit in visits(city)] == [("A", "08:00:00"), ("B", "08:05:00")]


def test_cells_that_are_only_heard_are_left_out(write):
    rows = [f"2024-03-14 09:0{n},{cell},{cell == 11}" for n, cell in enumerate([11, 50, 11])]
    assert urmove.cells.read_log(write("time,cid,registered", *rows)).cells == ["11"]
