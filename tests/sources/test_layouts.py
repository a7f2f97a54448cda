"""The rows decide which column is which. Where they cannot, the import asks."""

import json

import pandas as pd
import pytest
from network_logs import NETWORKS, assert_is_plain, visits

import urmove
from urmove import UrmoveError

TABLE = NETWORKS / "aps.csv"
PLAIN = pd.read_csv(NETWORKS / "plain.csv", parse_dates=["start", "end"])
USER, AP, START, END = (PLAIN[name] for name in ("user", "ap", "start", "end"))
SECONDS = (END - START).dt.total_seconds()
MACS = AP.map(pd.read_csv(TABLE).set_index("name")["ap"])
HOUR = pd.Timedelta("1h")


def clock(times):
    return times.dt.strftime("%H:%M")


def packets(heading, start, stop, **more):
    parts = [
        pd.DataFrame({"t": at, heading: word, "mac": USER, "ap": AP})
        for at, word in [(START, start), (END, stop)]
    ]
    return pd.concat(parts, ignore_index=True).assign(**more)


FORMS = {
    "no known word": {"Kuka": USER, "Missä": AP, "Alku": START, "Loppu": END},
    "no known word, end first": {"Loppu": END, "Missä": AP, "Kuka": USER, "Alku": START},
    "users who move about": {"Kuka": list("aabb"), "Missä": AP, "Alku": START, "Loppu": END},
    "German": {"Gerät": USER, "Standort": AP, "Verbindungsbeginn": START, "Verbindungsende": END},
    "Spanish, date apart": {
        "Dirección MAC": USER,
        "Ubicación": AP,
        "Fecha": "14 de marzo de 2024",
        "Hora de entrada": clock(START),
        "Duración (minutos)": SECONDS / 60,
    },
    "the time is the end": {"mac": USER, "ap": AP, "timestamp": END, "duration": SECONDS},
    "the time is the start": {"mac": USER, "ap": AP, "timestamp": START, "duration": SECONDS},
    "stops alone": {"mac": USER, "ap": AP, "time": END, "type": "Stop", "duration": SECONDS},
    "two plain times": {
        "mac": USER,
        "ap": AP,
        "timestamp": END,
        "t0": START,
        "duration": SECONDS / 60,
    },
    "a later time that is no end": {
        "mac": USER,
        "ap": AP,
        "start": START,
        "duration": SECONDS,
        "logged": END + HOUR,
    },
    "a first sighting long ago": {
        "mac": USER,
        "ap": AP,
        "first seen": "2023-01-01 00:00",
        "joined": START,
        "left": END,
    },
    "the table picks the place": {
        "user": USER,
        "ap": "controller-1",
        "location": AP,
        "start": START,
        "end": END,
    },
    "both are addresses": {"a": MACS, "b": USER, "start": START, "end": END},
    "a company's account": {"user": "acme", "hw": USER, "ap": AP, "start": START, "end": END},
    "bytes like epochs": {
        "mac": USER,
        "ap": AP,
        "bytes in": 1_710_000_000,
        "start": START,
        "end": END,
    },
    "French events": packets("Événement", "Connexion", "Déconnexion"),
    "German events": packets("Aktion", "angemeldet", "abgemeldet"),
    "a switch": packets("connected", True, False),
    "entries": packets("type", "DEVICE_ENTRY", "DEVICE_EXIT"),
    "hours and minutes": {
        "mac": USER,
        "ap": AP,
        "Anmeldung": START.dt.strftime("%d.%m.%Y %H:%M Uhr"),
        "Dauer (hh:mm)": ["00:10", "00:28", "00:20", "00:05"],
    },
    "numbered events": packets("Acct-Status-Type", 1, 2),
    "late packets": packets("Acct-Status-Type", "Start", "Stop", **{"Acct-Delay-Time": 60}).assign(
        t=lambda rows: rows["t"] + HOUR / 60
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_no_list_of_headings_covers(load, write, form):
    text = pd.DataFrame(FORMS[form]).to_csv(index=False)
    assert_is_plain(load(write(text), access_points=TABLE))


@pytest.mark.parametrize(
    ("columns", "question", "answer"),
    [
        (
            {"mac": list("abcd"), "ap": AP, "timestamp": END, "duration": SECONDS},
            "'timestamp' may be when each 'duration' began or when it ended.*--column "
            "end=timestamp",
            {"end": "timestamp"},
        ),
        (
            {"mac": USER, "ap": AP, "start": START, "logged": END},
            "starts at 'start' may end at 'logged'",
            {"end": "logged"},
        ),
        (
            {"mac": USER, "a": AP[::-1].to_numpy(), "b": AP, "start": START, "end": END},
            "the access point could be 'a' or 'b'",
            {"ap": "b"},
        ),
        (
            {
                "p": USER,
                "q": [f"02:00:00:00:01:0{n}" for n in range(4)],
                "ap": AP,
                "start": START,
                "end": END,
            },
            "the device could be 'p' or 'q'",
            {"user": "p"},
        ),
    ],
)
def test_what_the_rows_cannot_settle_is_asked(load, columns, question, answer):
    with pytest.raises(UrmoveError, match=question):
        load(pd.DataFrame(columns), access_points=TABLE)
    city = load(pd.DataFrame(columns), access_points=TABLE, columns=answer)
    assert visits(city) == visits(load(PLAIN, access_points=TABLE))


@pytest.mark.parametrize(
    ("columns", "question"),
    [
        (packets("event", "tuli", "lähti"), "the events in 'event' are not understood"),
        (packets("event", "tuli", "exit"), "the events in 'event' are not understood"),
        (PLAIN.drop(columns="end").assign(Length="10:00"), "its duration is not a length"),
        (PLAIN.assign(user="guest"), "'user' seems to be an account that many devices share"),
        (
            {
                "user": "acme",
                "ap": [*"ABCDEF"] * 3,
                "start": START[0],
                "end": END[0] + HOUR * pd.RangeIndex(18),
            },
            "many devices share",
        ),
        (
            {"mac": USER, "ap": AP, "firstSeen": START - 500 * HOUR, "lastSeen": END},
            "as in a list of devices",
        ),
    ],
)
def test_logs_that_would_be_misread_are_refused(load, columns, question):
    with pytest.raises(UrmoveError, match=question):
        load(pd.DataFrame(columns))


def test_a_person_whose_address_changes_stays_one_person(load):
    city = load(PLAIN.assign(mac=[f"02:00:00:00:01:0{n}" for n in range(4)]), access_points=TABLE)
    assert_is_plain(city)


def test_a_batch_too_small_to_tell_is_read_as_its_header_was_before(load):
    table = pd.DataFrame(
        {"user": "acme", "mac": USER, "ap": AP, "timestamp": END, "duration": SECONDS}
    )
    city = load(table, access_points=TABLE)
    urmove.Intake(city).add(table[:1])
    assert_is_plain(city)


def test_the_kind_and_the_header_row_can_be_given(load, write):
    assert load(PLAIN, kind="sightings").stats()["timeout_share"].max() == 1
    log = write("user,ap,start,end,note", PLAIN.to_csv(index=False, header=["a", "b", "c", "d"]))
    assert_is_plain(load(log, access_points=TABLE, header_row=2))


def test_a_roam_inside_a_session_is_a_move_when_the_new_place_is_first_named(load):
    told = [
        ("Start", "Gare", 0),
        ("Alive", "Mairie", 600),
        ("Alive", "Gare", 1201),
        ("Stop", "Parc", 1800),
    ]
    rows = [
        (START[0] + pd.Timedelta(seconds=s // 2 * 2), "ann", ap, event, s) for event, ap, s in told
    ]
    city = load(pd.DataFrame(rows, columns=["time", "user", "ap", "event", "duration"]))
    assert visits(city) == [
        ("Gare", "09:00:00", "09:10:00"),
        ("Gare", "09:20:00", "09:30:00"),
        ("Mairie", "09:10:00", "09:20:00"),
        ("Parc", "09:30:00", "09:30:01"),
    ]
    assert city.info()["moves"] == 3


def test_late_repeated_and_unrelated_events_make_no_visit(load, write):
    told = """00:00 A assoc, 00:00 A connected, 02:00 B connected, 03:00 A disconnected,
        07:00 A deauth, 08:00 C auth-failed, 09:00 C disconnected, 10:00 B disconnected"""
    lines = ["2024-03-14 09:{},ann,{},{}".format(*each.split()) for each in told.split(",")]
    city = load(write("time,mac,ap,event", *lines))
    assert visits(city) == [("A", "09:00:00", "09:02:00"), ("B", "09:02:00", "09:10:00")]


def test_polls_that_keep_the_first_start_are_a_roam(load):
    polls = {
        "mac": "ann",
        "ap": ["A", "A", "B"],
        "assoc_time": START[0],
        "last_seen": START[0] + HOUR * pd.Series([1, 2, 3]) / 6,
    }
    assert visits(load(pd.DataFrame(polls))) == [
        ("A", "09:00:00", "09:30:00"),
        ("B", "09:30:00", "09:45:00"),
    ]


@pytest.mark.parametrize(
    "position",
    [
        lambda lat, lon: {"location": {"latitude": lat, "longitude": lon}},
        lambda lat, lon: {"latlng": [lat, lon]},
        lambda lat, lon: {"geometry": {"type": "Point", "coordinates": [lon, lat]}},
        lambda lat, lon: {"shape": json.dumps({"type": "Point", "coordinates": [lon, lat]})},
        lambda lat, lon: {"GPS": f"{lat}; {lon}".replace(".", ",")},
        lambda lat, lon: {"geom": f"SRID=4326;POINT({lon} {lat})"},
    ],
)
def test_positions_in_one_column_or_nested(load, write, position):
    rows = [
        {"name": row.name} | position(row.lat, row.lon) for row in pd.read_csv(TABLE).itertuples()
    ]
    city = load(PLAIN, access_points=write(json.dumps(rows), name="aps.json"))
    assert city.stats()["lat"].tolist() == [47.4645, 47.4711, 47.469]


def test_a_cell_may_list_an_access_points_radios(load, write):
    radios = "02:00:00:00:0a:11", "02:00:00:00:0a:19"
    table = write("name;BSSIDs;lat;lon", f"Gare;{', '.join(radios)};47.46;-0.55", name="aps.csv")
    city = load(PLAIN[:2].assign(ap=radios), access_points=table)
    assert (city.stats()["name"].tolist(), city.info()["moves"]) == (["Gare"], 0)


def test_two_networks_of_one_access_point_are_one_place_with_no_table(load):
    assert load(NETWORKS / "called_name_ssid.csv").stats()["ap"].tolist() == [
        "Gare",
        "Mairie",
        "Parc",
    ]


def test_events_posted_one_at_a_time_are_read_as_their_file_is(tmp_path):
    city = urmove.import_logs(tmp_path / "city", access_points=TABLE, min_people=1, quiet=True)
    rows = packets("event", "association", "disassociation", user="guest")
    noise = rows[:2].assign(event=["association failed", "dhcp_lease"], ap="Parc", t=START[1])
    for _, row in pd.concat([noise, rows]).iterrows():
        urmove.Intake(city).add(row.to_frame().T)
    assert_is_plain(city)


def test_a_roam_that_names_both_places(load, write):
    lines = "09:00,A,,connected", "09:12,,B,roam", "09:40,B,,disconnected"
    city = load(write("mac,time,ap,ap_to,event", *(f"ann,2024-03-14 {line}" for line in lines)))
    assert visits(city) == [("A", "09:00:00", "09:12:00"), ("B", "09:12:00", "09:40:00")]


@pytest.mark.parametrize("end", ["Still connected", "en cours", "1970-01-01 01:00:00"])
def test_words_for_an_open_end(load, end):
    assert visits(load(PLAIN[:1].assign(end=end))) == [("Gare", "09:00:00", "09:15:00")]


@pytest.mark.parametrize("written", ["1 200", "1,200", "#VALUE!"])
def test_a_stop_with_an_odd_duration_still_ends_its_session(load, written):
    rows = packets("event", "start", "stop", duration=[*[""] * 4, "600", "1680", written, "300"])
    assert_is_plain(load(rows, access_points=TABLE))


def test_both_ways_to_write_an_accent_are_one_place(load):
    assert load(PLAIN[:2].assign(ap=["Caf\u00e9", "Cafe\u0301"])).stats()["ap"].tolist() == ["Café"]
