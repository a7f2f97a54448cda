"""A map of how people move, from a city's Wi-Fi connection log."""

from importlib import import_module
from typing import TYPE_CHECKING

from urmove.errors import UrmoveError

if TYPE_CHECKING:
    from urmove import cells
    from urmove.demo import demo_workspace
    from urmove.forecast.custom_model import Known
    from urmove.mobility.filters import Filter
    from urmove.output.export import save
    from urmove.output.report import write_report
    from urmove.pipeline.capacities import set_capacity
    from urmove.pipeline.districts import set_districts
    from urmove.pipeline.forgetting import forget, readmit
    from urmove.pipeline.importing import import_logs
    from urmove.pipeline.intake import Intake
    from urmove.pipeline.undoing import undo
    from urmove.recommend.context import Told
    from urmove.recommend.recommender import Recommender
    from urmove.workspace import Workspace

__all__ = [
    "Filter",
    "Intake",
    "Known",
    "Recommender",
    "Told",
    "UrmoveError",
    "Workspace",
    "cells",
    "demo_workspace",
    "forget",
    "import_logs",
    "readmit",
    "save",
    "set_capacity",
    "set_districts",
    "undo",
    "write_report",
]

# Loaded on first use, so that `urmove --help` does not wait for pandas.
_MODULES = {
    "Filter": "urmove.mobility.filters",
    "demo_workspace": "urmove.demo",
    "Intake": "urmove.pipeline.intake",
    "Recommender": "urmove.recommend.recommender",
    "Told": "urmove.recommend.context",
    "Known": "urmove.forecast.custom_model",
    "save": "urmove.output.export",
    "write_report": "urmove.output.report",
    "forget": "urmove.pipeline.forgetting",
    "readmit": "urmove.pipeline.forgetting",
    "set_capacity": "urmove.pipeline.capacities",
    "set_districts": "urmove.pipeline.districts",
    "undo": "urmove.pipeline.undoing",
    "Workspace": "urmove.workspace",
    "import_logs": "urmove.pipeline.importing",
}


def __getattr__(name: str) -> object:
    if name == "cells":
        return import_module("urmove.cells")
    if name not in _MODULES:
        raise AttributeError(f"module 'urmove' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
