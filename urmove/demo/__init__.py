"""The demo city: simulated people on the real streets of central Helsinki."""

import os
from pathlib import Path

import platformdirs

from urmove.common.bundled import DATA
lazy import urmove.cells as cells
lazy from urmove.demo.phones import simulate_phones
lazy from urmove.demo.simulation import simulate_with_counts
lazy from urmove.pipeline.importing import import_logs
lazy from urmove.streets import read_streets
lazy from urmove.workspace import Workspace

# Raise it when the simulation, its data or the workspace format changes, to retire cached demos.
DEMO_VERSION = 9
_NAME = "Central Helsinki"
_COMPLETE = "complete"  # written last, so that the next start finishes what a killed one began


def demo_workspace() -> Path:
    """Find the demo city's workspace, and make it if this is the first use.

    The demo is simulated people on the streets of central Helsinki. It is kept in the user's cache
    folder, or in the folder that `URMOVE_CACHE` names.

    Returns:
        The workspace's folder.

    Example:
        >>> city = urmove.Workspace(urmove.demo_workspace())
    """
    path = demo_folder()
    if not (path / "manifest.json").exists():
        _make(path)
    if not (path / _COMPLETE).exists():
        _add_phones(path)
    return path


def demo_folder() -> Path:
    """Where the demo is kept, whether or not it has been made."""
    cache = Path(os.environ.get("URMOVE_CACHE") or platformdirs.user_cache_path("urmove"))
    return cache / f"demo-{DEMO_VERSION}"


def is_demo(city: Workspace) -> bool:
    return city.manifest.simulated and city.manifest.name == _NAME


def _make(path: Path) -> None:

    streets = read_streets(DATA / "helsinki.osm.pbf", None)
    log, access_points, counts = simulate_with_counts(streets)
    import_logs(
        path,
        [log, counts],
        access_points=access_points,
        osm=streets,
        name=_NAME,
        simulated=True,
    )


def _add_phones(path: Path) -> None:

    city = Workspace(path)
    assert city.streets
    for name, phone in simulate_phones(city.streets).items():
        cells.add(path, phone.log, name=name, simulated=True)
        for base, base_name in phone.base_names.items():
            city.cell_logs.name_base(name, base, base_name)
    (path / _COMPLETE).touch()
