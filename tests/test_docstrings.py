"""help() is enough for each public call: it names every parameter, and its example runs."""

import doctest
import inspect
import re
import shutil
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import urmove
from urmove.demo import DEMO_VERSION
from urmove.forecast.backtest import Backtest
from urmove.forecast.result import Forecast

EXPORTED = [getattr(module, name) for module in (urmove, urmove.cells) for name in module.__all__]
FUNCTIONS = [each for each in EXPORTED if inspect.isfunction(each)]
CLASSES = [each for each in EXPORTED if inspect.isclass(each)] + [Forecast, Backtest]
CLASSES.remove(urmove.UrmoveError)
# Users get these from another call, so their constructors' parameters are not public.
RESULTS = {Forecast, urmove.Known, urmove.cells.CellLogs}
# Users never call these classes' methods: urmove does.
CALLED_BY_URMOVE = {urmove.Filter, urmove.cells.Predictor}
# These classes leave the example to their one public method.
SHOWN_BY_METHOD = {urmove.Intake}


def public_members(owner):
    ours = [each for each in owner.__mro__ if each.__module__.startswith("urmove")]
    return [member for each in ours for name, member in vars(each).items() if name[0] != "_"]


def methods(owner):
    if owner in CALLED_BY_URMOVE:
        return []
    if owner is urmove.Intake:  # its other methods are for urmove's own server
        return [owner.add]
    return [member for member in public_members(owner) if inspect.isfunction(member)]


def examples(call):
    return doctest.DocTestParser().get_examples(inspect.getdoc(call) or "")


def described_parameters(call):
    """The names under Args or Attributes, where a line may describe several."""
    sections = re.findall(r"(?m)^(?:Args|Attributes):\n((?:    .*\n)+)", inspect.getdoc(call))
    entries = re.findall(r"(?m)^    (\w+(?:, \w+)*): ", "".join(sections))
    return {name for entry in entries for name in entry.split(", ")}


def name_of(call):
    return call.__qualname__


METHODS = [method for owner in CLASSES for method in methods(owner)]
CONSTRUCTORS = [each for each in CLASSES if each not in SHOWN_BY_METHOD]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A small workspace, and the files that the examples name."""
    folder, random = tmp_path_factory.mktemp("docstrings"), np.random.default_rng(0)
    aps = pd.DataFrame({"ap": ["a406", "b", "c"], "lat": [60.17, 60.171, 60.169], "lon": 24.944})
    aps.to_csv(folder / "access_points.csv", index=False)
    times = pd.date_range("2015-09-30 22:00", "2015-10-03 21:00", freq="14min")
    users = [*"stuvwxyz", "0a:1b:2c:3d:4e:5f"]
    log = pd.MultiIndex.from_product([times, users], names=["start", "user"]).to_frame(index=False)
    log["ap"] = random.choice(aps["ap"], len(log))
    log.to_csv(folder / "october.csv", index=False)
    cells = pd.DataFrame({"time": times, "cell": np.resize([1, 1, 2, 3, 4, 4, 3, 2], len(times))})
    cells.to_csv(folder / "cells.csv", index=False)
    (folder / "bases.csv").write_text("cell\n1\n4\n")
    district = shapely.box(24.94, 60.1695, 24.95, 60.172)
    districts = gpd.GeoDataFrame({"name": ["North"]}, geometry=[district], crs=4326)
    districts.to_file(folder / "districts.geojson")
    services = aps.assign(name=aps["ap"], category="cafe")
    (folder / "works.geojson").write_text(shapely.to_geojson(shapely.Point(24.944, 60.1705)))
    (folder / "angers.osm").write_text(
        '<osm version="0.6"><node id="1" lat="60.168" lon="24.944"/>'
        '<node id="2" lat="60.172" lon="24.944"/>'
        '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/></way></osm>'
    )
    given = {"access_points": aps, "services": services, "osm": folder / "angers.osm"}
    urmove.import_logs(folder / "angers", log, **given, quiet=True)
    urmove.set_districts(folder / "angers", districts)
    urmove.cells.add(folder / "angers", cells, name="phone")
    return folder


@pytest.fixture
def at_home(files, tmp_path, monkeypatch):
    home = shutil.copytree(files, tmp_path / "home")
    monkeypatch.chdir(home)
    # The real demo takes long to make, so its cache holds the small workspace.
    demo = shutil.copytree(home / "angers", home / "cache" / f"demo-{DEMO_VERSION}")
    (demo / "complete").touch()
    monkeypatch.setenv("URMOVE_CACHE", str(demo.parent))


@pytest.mark.parametrize("call", [*FUNCTIONS, *CONSTRUCTORS, *METHODS], ids=name_of)
def test_a_call_has_an_example_and_describes_its_parameters(call):
    assert examples(call)
    if call not in RESULTS and call is not urmove.cells.Predictor:
        assert described_parameters(call) == inspect.signature(call).parameters.keys() - {"self"}


@pytest.mark.parametrize("call", [*FUNCTIONS, *METHODS], ids=name_of)
def test_a_call_says_what_it_returns(call):
    returns_something = inspect.signature(call).return_annotation is not None
    assert ("\nReturns:\n" in inspect.getdoc(call)) == returns_something


@pytest.mark.parametrize("owner", CLASSES, ids=name_of)
def test_properties_are_described(owner):
    for member in public_members(owner):
        if isinstance(member, property | cached_property):
            assert member.__doc__, member


@pytest.mark.parametrize("call", [*FUNCTIONS, *CLASSES], ids=name_of)
def test_examples_run(call, at_home):
    """A method's example may use the names that its class's example sets, and no others."""
    names = {"urmove": urmove}
    for example in examples(call):
        exec(example.source, names)
    for method in methods(call) if inspect.isclass(call) else []:
        exec("".join(example.source for example in examples(method)), dict(names))
