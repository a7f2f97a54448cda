"""Which columns of a cell log hold the time and the cell."""

from collections.abc import Mapping

from urmove.errors import UrmoveError
from urmove.sources.roles import Roles
from urmove.sources.sample import Column, Sample, is_most
from urmove.sources.time_columns import date_columns, date_for
from urmove.sources.words import NAMES

_SECTORS = 256  # of one LTE mast


def cell_roles(chosen: Mapping[str, str]) -> Roles:
    if unknown := chosen.keys() - NAMES["cells"].keys():
        role = unknown.pop()
        raise UrmoveError(f"{role!r} is not a role. The roles are {', '.join(NAMES['cells'])}.")
    return Roles("cells", [("time",), ("cell",)], chosen, loose={"cell": "cell"})


def find_cell_columns(sample: Sample, roles: Roles) -> dict[str, int]:
    """Find each role's column by its heading, preferring a cell's whole id to its sector number."""
    found = roles.guess([column.heading for column in sample])
    if "cell" not in roles.chosen:
        named = [sample[found["cell"]]] if "cell" in found else []
        free = [column for column in sample if column.position not in found.values()]
        others = [
            c for c in free if c.says("cell") and not c.says("not_cell") and is_most(c.filled)
        ]
        if candidates := named + others:
            found["cell"] = max(candidates, key=lambda column: len(column.distinct)).position
    if "node" not in roles.chosen and not ("cell" in found and _is_sectors(sample[found["cell"]])):
        found.pop("node", None)
    if "time" in found and "date" not in roles.chosen:
        dates = date_columns([column for column in sample if column.position != found["time"]])
        if date := date_for(sample[found["time"]], dates):
            found["date"] = date.position
    return found


def _is_sectors(column: Column) -> bool:
    return is_most(column.glance.numbers() < _SECTORS, 0.9)
