"""A map of how people move, from a city's Wi-Fi connection log.

The lazy names load on first use, so that `urmove --help` does not wait for pandas.
"""

from urmove.errors import UrmoveError
lazy from urmove import cells
lazy from urmove.demo import demo_workspace
lazy from urmove.forecast.custom_model import Known
lazy from urmove.mobility.filters import Filter
lazy from urmove.output.export import save
lazy from urmove.output.report import write_report
lazy from urmove.pipeline.capacities import set_capacity
lazy from urmove.pipeline.districts import set_districts
lazy from urmove.pipeline.forgetting import forget, readmit
lazy from urmove.pipeline.importing import import_logs
lazy from urmove.pipeline.intake import Intake
lazy from urmove.pipeline.undoing import undo
lazy from urmove.recommend.context import Told
lazy from urmove.recommend.recommender import Recommender
lazy from urmove.workspace import Workspace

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
