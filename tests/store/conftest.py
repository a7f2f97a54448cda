import shutil
from pathlib import Path

import pytest
from cli.conftest import run  # noqa: F401


@pytest.fixture
def town_path(tmp_path):
    """A copy of the workspace that tests/workspaces/README.md describes."""
    return shutil.copytree(Path(__file__).parents[1] / "workspaces" / "format-1", tmp_path / "town")
