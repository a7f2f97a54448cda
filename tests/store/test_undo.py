"""After an undo, a workspace is as if that import had never been."""

import random
from itertools import count

import pandas as pd
import pytest
from store.mishaps import files, strays
from tiny_logs import ACCESS_POINTS, everything, log, people, values, walk

import urmove
from urmove import UrmoveError, Workspace
from urmove.common.bundled import DATA
from urmove.streets import read_streets

ANN, BOB = walk("ann", "AB"), walk("bob", "BC")
HELSINKI = ACCESS_POINTS[1:].assign(lat=60.17, lon=[24.94, 24.95, 24.96], zone="Far")
SERVICES = ACCESS_POINTS.assign(category="cafe")
HOURLY = [f"{people(3)} A {hour}:00" for hour in range(10, 16)]


def add(folder, logs=(), **options):
    return urmove.import_logs(folder, logs, min_people=1, quiet=True, **options)


def state(folder):
    """The results, and the settings and tables that they follow from."""
    city = Workspace(folder, min_people=1)
    manifest = city.manifest
    settings = ["name", "simulated", "timezone", "timezone_given", "timeout_s", "bounce_s"]
    given = [*manifest.names("services"), *manifest.names("streets/")]
    return {
        "results": everything(city) if city.has_wifi else None,
        "settings": [getattr(manifest, name) for name in settings],
        "listed": city.listed_places().to_pylist(),
        "tables": [manifest.tables[name] for name in given],
        "totals": manifest.totals,
    }


@pytest.fixture
def folders(tmp_path):
    """New folders with one name, since a workspace is named after its folder."""
    return (tmp_path / str(number) / "city" for number in count())


def test_a_wrong_date_order_is_put_right(tmp_path, write, run):
    file = write("user,ap,start", "ann,A,03/10/2015 10:00", "bob,A,04/10/2015 10:00")
    city = tmp_path / "city"
    run("import", city, file, "--date-order", "mdy", "--timeout", "35m")
    again = run("import", city, file.rename(tmp_path / "copy.csv"), "--date-order", "dmy")
    assert again.status == 0 and "copy.csv adds nothing, as import 1 had" in again.err
    (listed,) = run("imports", city).rows
    assert [listed[name] for name in ("number", "files", "rows")] == ["1", "log.csv", "2"]
    assert (listed["from"][:10], listed["to"][:10]) == ("2015-03-10", "2015-04-10")
    assert listed["settings"] == "timeout 35 min"

    assert "Undid import 1 (log.csv)" in run("undo", city).err
    assert not run("imports", city).rows and run("info", city).status == 0
    assert not Workspace(city).manifest.tables and not strays(city)
    run("import", city, tmp_path / "copy.csv", "--date-order", "dmy")
    assert run("imports", city).rows[0]["from"][:10] == "2015-10-03"


def test_only_the_repeated_file_of_an_import_is_left_out(load, write):
    old = write("user,ap,start", "ann,A,2015-10-17 10:00", name="old.csv")
    grown = write("user,ap,start", "ann,A,2015-10-17 10:00", "bob,A,2015-10-17 11:00")
    city = add(load(old).path, [old, grown])
    assert values(city.imports(), "files", "rows") == [("old.csv", 1), ("log.csv", 2)]
    urmove.undo(city.path, 1)
    assert city.info()["people"] == 2


def test_the_same_bytes_are_other_rows_if_the_name_is_the_place(load, write):
    lines = "user,start", "ann,2015-10-17 10:00"
    city = load(write(*lines, name="Square.csv"), access_points=ACCESS_POINTS)
    assert add(city.path, write(*lines, name="Library.csv")).info()["rows"] == 2


def test_tables_and_settings_go_back_to_those_of_the_other_imports(folders, town_path):
    streets = Workspace(town_path).streets
    city, never = next(folders), next(folders)
    for folder in (city, never):
        add(folder, log(*ANN), access_points=ACCESS_POINTS, services=SERVICES, bounce="10s")
    settings = {"timezone": "Europe/Oslo", "timeout": "1h", "bounce": 0, "name": "Slip"}
    tables = {"access_points": HELSINKI, "services": SERVICES[:1], "osm": streets}
    add(city, log("cy D 09:00"), simulated=True, **settings, **tables)
    for folder in (city, never):
        urmove.Intake(folder).add(log("di A 11:00"))
        add(folder, log(*BOB))
    assert urmove.undo(city, 2).rows_left == 5
    assert state(city) == state(never)
    assert Workspace(city).imports()["number"].tolist() == [1, 3]
    assert not strays(city)


def test_walks_go_back_to_the_earlier_streets_and_positions(town_path):
    city = add(town_path)
    before = values(city.flows(), "origin", "destination", "geometry")
    moved = city.listed_places().to_pandas().drop(columns="aliases")
    moved[["lat", "lon"]] = moved[["lat", "lon"]].to_numpy()[::-1]
    add(town_path, access_points=moved)
    add(town_path, osm=read_streets(DATA / "helsinki.osm.pbf", None))
    for _ in range(2):
        assert values(city.flows(), "origin", "destination", "geometry") != before
        urmove.undo(town_path)
    assert values(city.flows(), "origin", "destination", "geometry") == before


def test_positions_that_a_table_overruled_count_once_it_is_undone(build):
    city = build("ann A 10:00", access_points=ACCESS_POINTS)
    urmove.Intake(city).add(log("bob B 10:00 lat=60.1 lon=24.9"))
    add(city.path, log("cy B 10:00 lat=60.2 lon=24.9", "cy C 10:05 lat=60.3 lon=24.9"))
    urmove.undo(city.path, 1)
    assert values(city.places().frame, "ap", "lat") == [("B", 60.1), ("C", 60.3)]
    assert city.timezone.key == "Europe/Helsinki"


@pytest.mark.parametrize("seed", range(4))
def test_positions_from_logs_live_rows_and_tables_keep_their_order(folders, seed):
    chance, city, never = random.Random(seed), next(folders), next(folders)
    for folder in (city, never):
        add(folder, log("ann Z 09:00"))
    tables = [ACCESS_POINTS[:2], ACCESS_POINTS[2:], ACCESS_POINTS.assign(lat=None, lon=None)]
    tables[2].loc[0, ["lat", "lon"]] = 47.4, -0.5
    for step, action in enumerate(chance.sample(["live", "log", "table"] * 2 + ["slip"], 7)):
        rows = log(
            *(f"bob {ap} 1{step}:00 lat=47.{step} lon=-0.5" for ap in chance.sample("ABCD", 2))
        )
        table = chance.choice(tables)
        if action == "slip":
            slip = add(city, rows, access_points=HELSINKI, force=True).imports()["number"].max()
        for folder in (city, never):
            if action == "live":
                urmove.Intake(folder).add(rows)
            elif action == "log":
                add(folder, rows)
            elif action == "table":
                add(folder, access_points=table)
    urmove.undo(city, slip)
    assert state(city) == state(never)


@pytest.mark.parametrize(("live", "timeout_s"), [(False, 3900), (True, 900)])
def test_the_timeout_suits_the_log_that_is_now_the_first(build, live, timeout_s):
    city = build(*ANN)
    if live:
        urmove.Intake(city).add(log(*BOB))
    add(city.path, log(*HOURLY))
    urmove.undo(city.path, 1)
    assert city.manifest.timeout_s == timeout_s
    urmove.undo(city.path)
    assert (city.manifest.timeout_s, city.manifest.has_live_rows) == (900, live)


def test_what_was_learnt_about_columns_goes(build):
    city = build(*ANN)
    before = city.manifest.layouts
    rows = pd.DataFrame(
        {"user": "bob", "ap": "A", "timestamp": ["2015-10-17 10:00"], "duration": 9}
    )
    assert add(city.path, rows, columns={"start": "timestamp"}).manifest.layouts != before
    urmove.undo(city.path)
    assert city.manifest.layouts == before


def test_what_was_forgotten_stays_forgotten(build):
    city = build("ann A 08:00", *BOB)
    add(city.path, log("ann B 09:00", "cy C 11:00 11:30"))
    urmove.forget(city.path, user="ann")
    listed = city.imports()
    assert listed["rows"].tolist() == [2, 1]
    assert listed["from"].dt.strftime("%R").tolist() == ["10:00", "11:00"]
    urmove.undo(city.path)
    assert everything(city) == everything(build(*BOB))


def test_rows_that_two_imports_have_stay_with_the_other(build):
    city = build(*ANN)
    before = everything(city)
    urmove.undo(add(city.path, log(*ANN)).path, 1)
    assert everything(city) == before


def test_format_1_is_one_import(town_path, run):
    before = files(town_path)
    (listed,) = run("imports", town_path).rows
    assert [listed[name] for name in ("number", "time", "rows")] == ["1", "", "38"]
    assert files(town_path) == before
    urmove.undo(town_path)
    city = Workspace(town_path)
    assert (city.info()["rows"], city.streets, list(city.cell_logs)) == (0, None, ["phone"])
    assert (city.timezone.key, city.manifest.timeout_s) == ("Europe/Oslo", 900)
    assert add(town_path, log(*ANN)).info()["rows"] == 2


def test_format_1_is_kept_apart_from_what_comes_later(town_path):
    before = state(add(town_path).path)
    add(town_path, log(*ANN), access_points=HELSINKI, timeout="1h", name="Slip")
    urmove.undo(town_path)
    assert state(town_path) == before


def test_a_first_live_row_is_no_part_of_format_1(town_path):
    urmove.Intake(town_path).add(log("ann New 10:00 lat=60.1 lon=24.9"))
    assert urmove.undo(town_path).rows_left == 1
    assert values(Workspace(town_path).places().frame, "ap", "lat") == [("New", 60.1)]


def test_a_slip_changes_nothing(build, run, tmp_path):
    folder = build(*ANN).path
    before = files(folder)
    for number in (0, 2):
        status, _, err = run("undo", folder, number)
        assert status == 1 and f"There is no import {number}" in err
    assert files(folder) == before
    urmove.undo(folder)
    with pytest.raises(UrmoveError, match="no import to undo"):
        urmove.undo(folder)
    with pytest.raises(UrmoveError, match="no workspace"):
        urmove.undo(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def random_lines(chance, step):
    """Rows of a few people. The seconds are the step, so that no two steps have the same table."""
    return [
        f"{chance.choice(['ann', 'bob', 'cy'])} {chance.choice('ABCD')} 10:{minute:02}:{step:02}"
        + chance.choice(["", f" 10:{minute + 5:02}:30"])
        for minute in chance.sample(range(40), chance.randint(2, 5))
    ]


def random_options(chance):
    choices = {
        "access_points": [ACCESS_POINTS, ACCESS_POINTS[:2], HELSINKI],
        "services": [SERVICES, SERVICES[:1]],
        "timezone": ["Europe/Oslo", "Asia/Tokyo"],
        "timeout": ["2m", "1h"],
        "bounce": [0, "10m"],
        "name": ["One", "Two"],
    }
    return {name: chance.choice(of) for name, of in choices.items() if chance.random() < 0.35}


def one_import(folder, live, imports):
    """Import the rows that are left at once, with the options as later ones overrule them."""
    lines, options, tables = list(live), {}, []
    for own_lines, own in imports.values():
        lines += own_lines
        options |= own
        tables += [own["access_points"]] if "access_points" in own else []
    if tables:
        options["access_points"] = pd.concat(tables).drop_duplicates("ap", keep="last")
    return add(folder, log(*lines), force=True, **options).path if lines else None


@pytest.mark.parametrize("seed", range(10))
def test_any_sequence_equals_one_import_of_what_is_left(folders, seed):
    chance, city = random.Random(seed), next(folders)
    live, imports, intake = [], {}, None
    later = chance.sample(["import"] * 3 + ["live"] * 3 + ["undo"] * 2 + ["forget"], 9)
    for step, action in enumerate(["import", *later, "undo"]):
        lines = random_lines(chance, step)
        if action == "import":
            options = random_options(chance)
            add(city, log(*lines), force=True, **options)
            imports[max(imports, default=0) + 1] = lines, options
            intake = intake or urmove.Intake(city)
        elif action == "live":
            intake.add(log(*lines))
            live += lines
        elif action == "forget":
            held = [live, *(own for own, _ in imports.values())]
            if users := [line.split()[0] for own in held for line in own]:
                urmove.forget(city, user=(user := chance.choice(users)))
                urmove.readmit(city, user=user)
                for own in held:
                    own[:] = [line for line in own if line.split()[0] != user]
        elif imports:
            del imports[urmove.undo(city, chance.choice([None, *imports])).number]
            if whole := one_import(next(folders), live, imports):
                assert state(city) == state(whole)
            else:
                assert not Workspace(city).has_wifi
        listed = values(Workspace(city).imports(), "number", "rows")
        assert listed == [(number, len(own)) for number, (own, _) in imports.items()]
