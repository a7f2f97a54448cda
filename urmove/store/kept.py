"""The series of the days whose rows retention has forgotten. It holds published figures only."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.store.series import Unit, days_of_steps
from urmove.store.tables import Tables
from urmove.store.transaction import Transaction

KEPT = "kept/"
UNITS: tuple[Unit, ...] = ("hours", "days")


@dataclass
class KeptDay:
    """Each list has a figure for each slot of the day."""

    people: list[float]  # over all places
    rest_of_hours: list[float]  # the sum of the counts that were too small to keep
    rest_of_day: float


def month_name(unit: Unit, month: np.datetime64) -> str:
    """A month's cells are one table, however many places there come to be."""
    return f"{unit}/{month}"


def months_of(days: Ints) -> np.ndarray:
    return days.astype("datetime64[D]").astype("datetime64[M]")


def read_kept_days(tables: Tables) -> dict[int, KeptDay]:
    rows = tables["index"].to_pylist() if "index" in tables else []
    return {row.pop("day"): KeptDay(**row) for row in rows}


def put_kept_days(change: Transaction, prefix: str, days: dict[int, KeptDay]) -> None:
    rows = [{"day": day, **vars(days[day])} for day in sorted(days)]
    change.put(f"{prefix}index", pa.Table.from_pylist(rows))


def kept_place_ids(tables: Tables) -> set[str]:
    """List the places that have a kept series, so that they stay when their last row has gone."""
    name = f"{KEPT}ap/counted"
    return set(tables[name]["ap"].to_pylist()) if name in tables else set()


def drop_kept_days(change: Transaction, prefix: str, days: Ints) -> None:
    kept = read_kept_days(change.tables.under(prefix))
    put_kept_days(change, prefix, {day: kept[day] for day in kept.keys() - set(days.tolist())})
    for month in np.unique(months_of(days)):
        for unit in UNITS:
            replace_days(change, prefix + month_name(unit, month), unit, days)


def replace_days(
    change: Transaction, name: str, unit: Unit, days: Ints, new: pa.Table | None = None
) -> None:
    """Take these days out of a month's table, and put the `new` cells in."""
    parts = [] if new is None else [new]
    if name in change.tables:
        old = change.tables[name]
        parts.append(old.filter(~np.isin(days_of_steps(old["step"].to_numpy(), unit), days)))
    if parts:
        cells = pa.concat_tables(parts).unify_dictionaries().combine_chunks()
        change.put(name, cells.sort_by("step"))
