"""The real sample: two years of Auckland's pedestrian counts, which ship with urmove."""

from pathlib import Path

from urmove.common.bundled import DATA
from urmove.demo import demo_folder
from urmove.store.layout import CREDIT_FILE
lazy from urmove.output.replacing import replacing
lazy from urmove.pipeline.importing import import_logs
lazy from urmove.workspace import Workspace

# Raise it when the files or the workspace format change, to retire cached samples.
_VERSION = 1
SAMPLE_NAME = "Central Auckland"
_CREDIT = "Counts by Heart of the City, packaged by Hyesop Shin, under CC BY 4.0."


def sample_workspace() -> Path:
    """Find the sample's workspace, which is kept beside the demo's, and make it on first use."""
    path = sample_folder()
    # The credit is written last, so that the next use finishes what a killed one began.
    if not (path / CREDIT_FILE).exists():
        import_logs(
            path,
            DATA / "auckland_counts.csv.gz",
            access_points=DATA / "auckland_locations.csv",
            holidays="NZ-AUK",
            name=SAMPLE_NAME,
            quiet=True,
        )
        with replacing(path / CREDIT_FILE) as draft:
            draft.write_text(_CREDIT, encoding="utf-8")
    return path


def sample_folder() -> Path:
    return demo_folder().with_name(f"auckland-{_VERSION}")


def is_sample(city: Workspace) -> bool:
    return city.path.resolve() == sample_folder().resolve()
