import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from store.mishaps import files
from tiny_logs import everything, log

import urmove
from urmove import UrmoveError, Workspace

DAY = "ap/visits/2015-10-17"
EDITS = {
    "Upgrade urmove": lambda m: m.update(format=3, novelty=1),
    "not a urmove manifest": lambda m: m.update(format="one"),
    "'timeout_s' has the wrong type": lambda m: m.update(timeout_s="15m"),
    "'first_us' has the wrong type": lambda m: m["totals"].update(first_us=None),
    "'base_names' has the wrong type": lambda m: m["cell_logs"]["phone"].update(base_names=[]),
    "'novelty' is not known": lambda m: m.update(novelty=1),
    "'tables' is missing": lambda m: m.pop("tables"),
    "'Mars/Olympus' is not a time zone": lambda m: m.update(timezone="Mars/Olympus"),
    "'' is not a time zone": lambda m: m["cell_logs"]["phone"].update(timezone=""),
    "bounce time is out of range": lambda m: m.update(bounce_s=-1),
    "is damaged": lambda m: m["totals"].update(last_us=10**30),
    "does not list the table 'zone/places'": lambda m: m["tables"].pop("zone/places"),
    f"does not list the table '{DAY}'": lambda m: m["tables"].pop(DAY),
    "'../": lambda m: m["tables"].update({DAY: f"../../other/tables/{m['tables'][DAY]}"}),
    "cannot be the file": lambda m: m["tables"].update({DAY: m["tables"]["ap/places"]}),
}


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)


def refusal(run, *arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    return err


@pytest.mark.parametrize("cause", EDITS)
def test_a_faulty_manifest_gets_one_message_and_is_left_alone(town_path, run, cause):
    manifest = json.loads((town_path / "manifest.json").read_text())
    EDITS[cause](manifest)
    (town_path / "manifest.json").write_text(json.dumps(manifest))
    before = files(town_path)
    assert cause in refusal(run, "stats", town_path)
    assert cause in refusal(run, "forget", town_path, "--user", "w0")
    with pytest.raises(UrmoveError, match=cause):
        urmove.import_logs(town_path, log("ann A 10:00"), quiet=True)
    assert files(town_path) == before


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "na', b"[]", b"null", b"\xff\x00\x01"])
def test_a_manifest_that_is_cut_or_is_something_else(town_path, run, content):
    (town_path / "manifest.json").write_bytes(content)
    assert "is damaged" in refusal(run, "info", town_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: pq.write_table(pa.table({"other": [1]}), path),
        flip_a_bit,
    ],
)
def test_a_damaged_day_gets_one_message_and_an_import_mends_it(town_path, run, damage):
    before = everything(urmove.import_logs(town_path, min_people=1, quiet=True))
    for _ in "12":  # the second time, it has the very name that it will have again
        path = town_path / "tables" / Workspace(town_path).manifest.tables[DAY]
        damage(path)
        assert f"{path.name} is missing or damaged" in refusal(run, "stats", town_path)
        assert everything(urmove.import_logs(town_path, min_people=1, quiet=True)) == before


@pytest.mark.parametrize("lost", [["manifest.json"], ["manifest.json", "pseudonym.key"]])
def test_nothing_is_overwritten_when_the_manifest_is_lost(build, run, lost):
    folder = build("ann A 10:00").path
    for name in lost:
        (folder / name).unlink()
    before = files(folder)
    assert "manifest.json is missing" in refusal(run, "info", folder)
    with pytest.raises(UrmoveError, match=r"manifest\.json is missing"):
        urmove.import_logs(folder, log("bob A 10:00"), quiet=True)
    assert files(folder) == before


def test_another_workspaces_key_is_refused(build):
    city = build("ann A 10:00")
    shutil.copy(build("ann A 10:00").path / "pseudonym.key", city.path)
    before = files(city.path)
    for attempt in (
        lambda: urmove.import_logs(city.path, log("ann B 11:00"), quiet=True),
        lambda: urmove.forget(city.path, user="ann"),
        lambda: city.forecast("2015-10-17 10:01", "stay").for_user("ann"),
    ):
        with pytest.raises(UrmoveError, match="not this workspace's key"):
            attempt()
    assert files(city.path) == before
