"""Trips as bike schemes publish them, and the Wi-Fi logs that must not be taken for trips."""

import zipfile

import pandas as pd
import pytest

import urmove
from urmove import UrmoveError
from urmove.sources.known import knowledge
from urmove.sources.logs import LogOptions, open_log

T0, T1 = "2024-03-14 09:00:00", "2024-03-14 09:10:00"
# A header, a row, and the columns of the origin, destination, start, end or duration, and user.
SCHEMES = {
    "citi bike, since 2021": (
        "ride_id,rideable_type,started_at,ended_at,start_station_name,start_station_id,"
        "end_station_name,end_station_id,start_lat,start_lng,end_lat,end_lng,member_casual",
        f"5078F3D302000BD2,electric_bike,{T0},{T1},W 21 St,6140.05,E 2 St,5593.02,"
        "40.74,-73.99,40.72,-73.97,member",
        "start_station_id,end_station_id,started_at,ended_at,",
    ),
    "citi bike, earlier": (
        "tripduration,starttime,stoptime,start station id,start station name,"
        "start station latitude,start station longitude,end station id,end station name,"
        "end station latitude,end station longitude,bikeid,usertype,birth year,gender",
        f"600,{T0},{T1},72,W 52 St,40.76,-73.99,505,6 Ave,40.74,-73.98,31956,Subscriber,1992,1",
        "start station id,end station id,starttime,stoptime,",
    ),
    "divvy, earlier": (
        "trip_id,start_time,end_time,bikeid,tripduration,from_station_id,from_station_name,"
        "to_station_id,to_station_name,usertype,gender,birthyear",
        f'21742443,{T0},{T1},2167,"600.0",199,Wabash,84,Milwaukee,Subscriber,Male,1989',
        "from_station_id,to_station_id,start_time,end_time,",
    ),
    "santander, earlier": (
        "Rental Id,Duration,Bike Id,End Date,EndStation Id,EndStation Name,Start Date,"
        "StartStation Id,StartStation Name",
        '1,600,12,14/03/2024 09:10,14,"Belgrove St, King\'s Cross",14/03/2024 09:00,7,Soho',
        "StartStation Id,EndStation Id,Start Date,End Date,",
    ),
    "santander": (
        "Number,Start date,Start station number,Start station,End date,End station number,"
        "End station,Bike number,Bike model,Total duration,Total duration (ms)",
        f"1,{T0},001190,Kennington,{T1},001059,Albert,23715,CLASSIC,10m 0s,600000",
        "Start station number,End station number,Start date,End date,",
    ),
    "bixi": (
        "STARTSTATIONNAME,STARTSTATIONARRONDISSEMENT,STARTSTATIONLATITUDE,STARTSTATIONLONGITUDE,"
        "ENDSTATIONNAME,ENDSTATIONARRONDISSEMENT,ENDSTATIONLATITUDE,ENDSTATIONLONGITUDE,"
        "STARTTIMEMS,ENDTIMEMS",
        "Peel,Ville-Marie,45.5,-73.57,Laurier,Plateau,45.52,-73.58,1710421200000,1710421800000",
        "STARTSTATIONNAME,ENDSTATIONNAME,STARTTIMEMS,ENDTIMEMS,",
    ),
    "bixi, 2021": (
        "start_date,emplacement_pk_start,end_date,emplacement_pk_end,duration_sec,is_member",
        f"{T0},10,{T1},20,600,1",
        "emplacement_pk_start,emplacement_pk_end,start_date,end_date,",
    ),
    "oslo": (
        "started_at,ended_at,duration,start_station_id,start_station_name,"
        "start_station_description,start_station_latitude,start_station_longitude,end_station_id,"
        "end_station_name,end_station_description,end_station_latitude,end_station_longitude",
        f"{T0}.123000+00:00,{T1}.123000+00:00,600,387,Torg,ved,59.91,10.73,2315,Vei,på,59.92,10.75",
        "start_station_id,end_station_id,started_at,ended_at,",
    ),
    "ecobici": (
        "Genero_Usuario,Edad_Usuario,Bici,Ciclo_Estacion_Retiro,Fecha_Retiro,Hora_Retiro,"
        "Ciclo_EstacionArribo,Fecha Arribo,Hora_Arribo",
        "M,26,5180930,271-272,14/03/2024,9:00:00,064,14/03/2024,9:10:00",
        "Ciclo_Estacion_Retiro,Ciclo_EstacionArribo,Hora_Retiro,Hora_Arribo,",
    ),
    "helsinki": (
        "Departure,Return,Departure station id,Departure station name,Return station id,"
        "Return station name,Covered distance (m),Duration (sec.)",
        f"{T0},{T1},094,Laajalahden aukio,100,Teljäntie,2043,600",
        "Departure station id,Return station id,Departure,Return,",
    ),
    "kiosks": (
        "TripId,UserId,UserRole,CheckoutKioskName,ReturnKioskName,DurationMins,"
        "CheckoutDateLocal,ReturnDateLocal,CheckoutTimeLocal,ReturnTimeLocal",
        "9,77,Member,Park,Zoo,10,2024-03-14,2024-03-14,09:00:00,09:10:00",
        "CheckoutKioskName,ReturnKioskName,CheckoutTimeLocal,ReturnTimeLocal,UserId",
    ),
    "taxis": (
        "VendorID,tpep_pickup_datetime,tpep_dropoff_datetime,passenger_count,trip_distance,"
        "PULocationID,DOLocationID",
        f"2,{T0},{T1},1,1.7,186,79",
        "PULocationID,DOLocationID,tpep_pickup_datetime,tpep_dropoff_datetime,",
    ),
    "from and to": ("rider,from,to,start,end", f"ann,A,B,{T0},{T1}", "from,to,start,end,rider"),
    "a duration": (
        "user,origin,destination,time,duration (min)",
        f"ann,A,B,{T0},10",
        "origin,destination,time,duration (min),user",
    ),
    "french": (
        "Date de départ;Date de retour;Station de départ;Station d'arrivée",
        f"{T0};{T1};Gare;Ralliement",
        "Station de départ,Station d'arrivée,Date de départ,Date de retour,",
    ),
}
NOT_TRIPS = {
    "a roam": ("time,client,event,from_ap,to_ap", f"{T0},ann,roam,A,B"),
    "a roam with a duration": ("start,end,client,from_ap,to_ap", f"{T0},{T1},ann,A,B"),
    "bytes": ("user,ap,start,end,bytes_from,bytes_to", f"ann,A,{T0},{T1},10,20"),
    "a flow": ("user,hotspot,start,end,source,destination", f"ann,A,{T0},{T1},x,y"),
    "a visitor": ("badge,location,start,end,from,to", f"ann,A,{T0},{T1},{T0},{T1}"),
}


def layout_of(*lines):
    return open_log("\n".join(lines).encode(), LogOptions()).layout(knowledge(None, None))


def imported(folder, *logs, **options):
    return urmove.import_logs(folder / "city", logs, min_people=1, quiet=True, **options)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_schemes_file_is_one_move_of_ten_minutes(scheme, write, tmp_path):
    header, row, expected = SCHEMES[scheme]
    found = layout_of(header, row).headings
    used = [found["origin"], found["destination"], found["start"]]
    used += [found.get("end") or found["duration"], found.get("user", "")]
    assert ",".join(used) == expected
    city = imported(tmp_path, write(header, row))
    totals = city.manifest.totals
    assert (totals.moves, totals.last_us - totals.first_us) == (1, 600_000_001)
    assert city.places().on_map.all() == ("lat" in header.lower())
    assert "timeout" not in str(city.import_report)


@pytest.mark.parametrize("log", NOT_TRIPS)
def test_a_wifi_log_is_not_taken_for_trips(log):
    assert layout_of(*NOT_TRIPS[log]).kind not in ("trips", "counts")


def test_a_doubt_names_its_cause_and_the_kind_settles_it(write, tmp_path):
    log = write("mac,origin,destination,start,end", f"0a:1b:2c:3d:4e:5f,A,B,{T0},{T1}")
    with pytest.raises(
        UrmoveError, match=r"not read as trips, since it has a column 'mac'.*--kind"
    ):
        imported(tmp_path, log)
    assert imported(tmp_path, log, kind="trips").manifest.totals.moves == 1


def test_nameless_rows_are_a_person_each_and_count_once_in_any_form(write, tmp_path):
    log = write("origin,destination,start,end", *[f"A,B,{T0},{T1}"] * 3)
    with zipfile.ZipFile(packed := tmp_path / "trips.csv.zip", "w") as archive:
        archive.write(log, "trips.csv")
    for given in (log, pd.read_csv(log, parse_dates=["start", "end"]), packed):
        flows = imported(tmp_path, given).flows()
        assert flows[["moves", "people"]].to_numpy().tolist() == [[3, 3]]


def test_an_end_with_no_id_is_placed_by_its_position(write, tmp_path):
    header = "start,end,start_station_id,end_station_id,start_lat,start_lng,end_lat,end_lng"
    rows = [f"{T0},{T1},7,,41.9,-87.6,41.8811{n},-87.6302" for n in range(2)]
    city = imported(tmp_path, write(header, *rows, f"{T0},{T1},7,,41.9,-87.6,,"))
    assert city.places().ids.to_pylist() == ["41.881, -87.63", "7"]
    assert city.import_report.rejected["reason"].tolist() == ["it has no destination"]
    assert "its place is its position, to about 100 m" in str(city.import_report)


def test_positions_that_recur_are_stations_however_close(write, tmp_path):
    row = f"{T0},{T1},41.9,-87.6,41.9001,-87.6"
    city = imported(tmp_path, write("start,end,start_lat,start_lng,end_lat,end_lng", row, row))
    assert city.places().ids.to_pylist() == ["41.9, -87.6", "41.9001, -87.6"]


def test_trips_and_wifi_do_not_mix_until_one_is_undone(write, tmp_path):
    imported(tmp_path, write("origin,destination,start,end", f"A,B,{T0},{T1}"))
    wifi = write("mac,ap,start", f"0a:1b:2c:3d:4e:5f,A,{T0}", name="wifi.csv")
    for add in (
        lambda: imported(tmp_path, wifi),
        lambda: urmove.Intake(tmp_path / "city").add(wifi),
    ):
        with pytest.raises(UrmoveError, match="cannot share a workspace with trips"):
            add()
    urmove.undo(tmp_path / "city")
    manifest = imported(tmp_path, wifi).manifest
    assert (manifest.has_trips, manifest.has_device_ids) == (False, True)


def test_device_ids_follow_imports_undos_and_live_rows(write, tmp_path):
    city = imported(tmp_path, write("user,ap,start", f"ann,A,{T0}"))
    macs = "user,ap,start", f"0a:1b:2c:3d:4e:5f,A,{T0}", f"0a:1b:2c:3d:4e:60,A,{T0}"
    assert imported(tmp_path, write(*macs, name="macs.csv")).manifest.has_device_ids
    urmove.undo(city.path)
    assert not city.manifest.has_device_ids
    urmove.Intake(city).add("\n".join(macs).encode())
    assert city.manifest.has_device_ids


def test_a_capacity_is_read_unless_it_counts_docks(write, tmp_path):
    table = write("id,lat,lon,capacity", "A,47.47,-0.55,20", "B,47.46,-0.55,", name="places.csv")
    wifi = imported(tmp_path / "w", write("user,ap,start", f"ann,A,{T0}"), access_points=table)
    assert wifi.listed_places()["capacity"].to_pylist() == [20, None]
    trips = write("origin,destination,start,end", f"A,B,{T0},{T1}", name="trips.csv")
    listed = imported(tmp_path / "t", trips, table).listed_places()
    assert (len(listed), "capacity" in listed.column_names) == (2, False)
