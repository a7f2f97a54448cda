import pytest

from urmove.common.bundled import DATA
from urmove.streets import read_streets


@pytest.fixture(scope="session")
def helsinki():
    return read_streets(DATA / "helsinki.osm.pbf", None)


@pytest.fixture
def town(tmp_path):
    from streets.tiny_town import Town

    return Town(tmp_path / "town.osm")
