"""Estimated people, which are never shown without that name and the factor's error."""

from typing import Annotated

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.ui.parameters import one_of
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.widgets import hint
from urmove.errors import UrmoveError
from urmove.trends.people_factor import PeopleFactor
from urmove.workspace import Workspace

Unit = Annotated[str | None, one_of(("people",))]
UNITS = {None: "As logged", "people": "Estimated people"}


@remembered(4, lambda city: (coarse_version(city), city.manifest.counters and _counts_of(city)))
def factor_of(city: Workspace) -> PeopleFactor | None:
    try:
        return city.people_factor()
    except UrmoveError:
        return None


def _counts_of(city: Workspace) -> tuple[object, ...]:
    """Name the files of the counts, as a corrected count leaves their number as it was."""
    return tuple(city.manifest.tables[name] for name in city.manifest.names("counters/"))


def label(factor: PeopleFactor) -> str:
    return f"estimated people ({factor.error_percent:.0f}% error)"


def basis(city: Workspace, factor: PeopleFactor) -> Component:
    return hint(str(factor) + " The counts are simulated." * city.manifest.simulated)


def with_factor(table: pd.DataFrame, factor: PeopleFactor) -> pd.DataFrame:
    return table.assign(people_factor=factor.factor, factor_error_percent=factor.error_percent)
