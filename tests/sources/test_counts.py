"""Counts as counters export them, and the logs that must not be taken for counts."""

import pandas as pd
import pytest
from counter_tables import cells_of
from sources.test_trips import imported, layout_of

import urmove
from urmove import UrmoveError

# Each has 1,200 at "A" from 6:00 and 0 from 7:00 on 14 March 2024, and no other data.
EXPORTS = {
    "long": ["sensor,time,count", "A,2024-03-14 06:00,1200", "A,2024-03-14 07:00,0"],
    "long, with ends": [
        "site;from;to;pedestrians",
        "A;14.03.2024 06:00;14.03.2024 06:59;1.200",
        "A;14.03.2024 07:00;14.03.2024 07:59;0",
        "A;14.03.2024 08:00;14.03.2024 08:59;n/a",
    ],
    "melbourne, earlier": [
        "ID,Date_Time,Year,Month,Mdate,Day,Time,Sensor_ID,Sensor_Name,Hourly_Counts",
        '1,"March 14, 2024 06:00:00 AM",2024,March,14,Thursday,6,A,Town Hall,"1,200"',
        '2,"March 14, 2024 07:00:00 AM",2024,March,14,Thursday,7,A,Town Hall,0',
    ],
    "melbourne": [
        "ID,Location_ID,Sensing_Date,HourDay,Direction_1,Direction_2,Total_of_Directions,"
        "Sensor_Name,Location",
        '4620240314,A,2024-03-14,6,700,500,1200,Swa123_T,"-37.81, 144.96"',
        '4720240314,A,2024-03-14,7,0,0,0,Swa123_T,"-37.81, 144.96"',
    ],
    "melbourne, wide": [
        "Date,Hour,A,B,C",
        "14/03/2024,6,1200,-1,undefined",
        "14/03/2024,7,0,na,undefined",
    ],
    "auckland": [
        "date,hour,year,weekday,A,B,Total",
        "2024-03-14,6:00-6:59,2024,4,1200.0,,1200",
        "2024-03-14,7:00-7:59,2024,4,0.0,,0",
    ],
    "eco-counter": [
        "Period,14 March 2024",
        "",
        "Time,A,A IN,A OUT",
        '"Mar 14, 2024 6:00 AM","1,200",700,500',
        '"Mar 14, 2024 7:00 AM",0,0,0',
        'Total,"1,200",700,500',
    ],
    "paris": [
        "Identifiant du compteur;Nom du compteur;Identifiant du site de comptage;Comptage horaire;"
        "Date et heure de comptage;Date d'installation du site de comptage",
        "A;Rivoli E-O;100;1 200;2024-03-14T06:00:00+01:00;2013-01-18",
        "A;Rivoli E-O;100;0;2024-03-14T07:00:00+01:00;2013-01-18",
    ],
    "quarters": [
        "counter,timestamp,value",
        *(f"A,2024-03-14 0{6 + n // 4}:{n % 4 * 15:02},{300 * (n < 4)}" for n in range(8)),
    ],
    "directions": [
        "location,date,time,direction,volume",
        *("A,2024-03-14,6 am,in,700", "A,2024-03-14,6 am,out,500"),
        *("A,2024-03-14,7 am,in,0", "A,2024-03-14,7 am,out,0"),
    ],
    "clients of an access point": [
        "ap,timestamp,clients",
        *("A,2024-03-14 06:00,1200", "A,2024-03-14 07:00,0"),
    ],
    "counters like ends": [
        "time,A,From town,West End",
        "2024-03-14 06:00,1200,,",
        "2024-03-14 07:00,0,,",
    ],
    "exponents": ["time,A", "2024-03-14 06:00,1.20E+03", "2024-03-14 07:00,0.00E+00"],
    "weather": ["datetime,A,temperature", "2024-03-14 06:00,1200,4.5", "2024-03-14 07:00,0,5"],
}
NOT_COUNTS = {
    "bytes": ["badge,ap,start,end,total_bytes", "7,A,2024-03-14 06:00,2024-03-14 07:00,1200"],
    "probes": ["mac,sensor,time,count", "0a:1b:2c:3d:4e:5f,A,2024-03-14 06:00,12"],
    "numbered devices": ["device,sensor,time,count", "17,A,2024-03-14 06:00,12"],
    "numbered users": ["user,ap,start", "17,4,2024-03-14 06:00", "18,5,2024-03-14 07:00"],
    "numbered badges": ["badge,ap,start", "17,A,2024-03-14 06:00", "17,B,2024-03-14 07:00"],
    "odd seconds": ["who,sensor,time,count", "ann,A,2024-03-14 06:00:17,12"],
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_its_hours(export, write, tmp_path):
    city = imported(tmp_path, write(*EXPORTS[export]), timezone="Europe/Paris")
    day = "2024-03-14"
    assert cells_of(city, "hours") == {("A", day, 6): (1200, 1), ("A", day, 7): (0, 1)}
    assert cells_of(city, "days") == {("A", day, 0): (1200, round(2 / 24, 4))}
    assert city.import_report.rejected.empty


@pytest.mark.parametrize("log", NOT_COUNTS)
def test_a_wifi_log_is_not_taken_for_counts(log):
    assert layout_of(*NOT_COUNTS[log]).kind not in ("trips", "counts")


@pytest.mark.parametrize("midnight", ["", " 00:00:00", "T00:00:00Z"])
def test_counts_of_whole_days_give_only_days(midnight, write, tmp_path):
    log = write("Date,A", f"2024-03-14{midnight},5", f"2024-03-15{midnight},0")
    city = imported(tmp_path, log, timezone="America/Chicago")
    assert cells_of(city, "days") == {
        ("A", "2024-03-14", 0): (5, 1),
        ("A", "2024-03-15", 0): (0, 1),
    }
    assert not cells_of(city, "hours")
    assert not city.manifest.counters.has_hours


@pytest.mark.parametrize("name", ["Station", "Site", "Location"])
def test_a_listed_counter_may_be_named_like_a_column_of_places(name, write, tmp_path):
    places = pd.DataFrame({"id": [name, "Market"], "lat": [60.17, 60.16], "lon": 24.94})
    log = write(f"date,{name},Market", "2024-03-14,5,7", "2024-03-15,6,8")
    days = imported(tmp_path, log, access_points=places).series(every="day")
    assert days.groupby("ap")["count"].sum().to_dict() == {name: 11, "Market": 15}


def test_hours_numbered_to_24_are_known_by_their_ends(write, tmp_path):
    log = write("date,hour,A", *(f"2024-03-14,{hour},{hour}" for hour in range(1, 25)))
    hours = cells_of(imported(tmp_path, log), "hours")
    assert hours == {("A", "2024-03-14", hour): (hour + 1, 1) for hour in range(24)}


def test_a_stray_repeat_is_reported_and_the_first_kept(write, tmp_path):
    city = imported(tmp_path, write(*EXPORTS["long"], "A,2024-03-14 06:00,99"))
    assert cells_of(city, "hours")["A", "2024-03-14", 6] == (1200, 1)
    assert "line 4 (2024-03-14 06:00)" in str(city.import_report)


def test_monthly_counts_are_refused(write, tmp_path):
    log = write("date,A", *(f"2024-0{month}-01,900" for month in range(1, 7)))
    with pytest.raises(UrmoveError, match="a week or more apart"):
        imported(tmp_path, log)


def test_holidays_are_checked_remembered_and_undone(write, tmp_path):
    city = imported(tmp_path, write(*EXPORTS["long"]), holidays="nz-auk")
    assert city.manifest.holidays == "NZ-AUK"
    for wrong, said in [("XX", "No holidays are known for 'XX'"), ("NZ-XYZ", "Its regions are")]:
        with pytest.raises(UrmoveError, match=said):
            imported(tmp_path, holidays=wrong)
    assert imported(tmp_path, holidays="none").manifest.holidays == "none"
    urmove.undo(city.path)
    assert city.manifest.holidays == "NZ-AUK"


def test_a_damaged_table_of_counters_names_its_repair(write, tmp_path):
    city = imported(tmp_path, write(*EXPORTS["long"]))
    before = cells_of(city, "hours")
    (city.path / "tables" / city.manifest.tables["counters/ap/places"]).write_bytes(b"x")
    with pytest.raises(UrmoveError, match="run: urmove import"):
        cells_of(city, "hours")
    assert cells_of(imported(tmp_path), "hours") == before
