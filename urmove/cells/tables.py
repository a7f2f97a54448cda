"""The columns that name and place cells, and the tables of bases and of towers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from urmove.cells.log import NO_SERVICE, cell_id
from urmove.common.arrays import Flags
from urmove.errors import UrmoveError
from urmove.files.opening import Batch, Input, Source, open_source
from urmove.files.values import Text
from urmove.sources.faults import id_faults, is_filler
from urmove.sources.report import ImportReport, count_of
from urmove.sources.roles import Roles

POSITION_ROLES = ("lat", "lon")
_BASES = Roles("cells", [("cell",)], can_choose=False)
_TOWERS = Roles("cells", [("cell",), ("lat",), ("lon",)], can_choose=False)


class Columns:
    """One batch of a table with a cell on each row."""

    def __init__(self, source: Source, found: Mapping[str, int], batch: Batch) -> None:
        self.batch = batch
        self.raw = dict(zip(found, batch.columns, strict=True))
        self._cell = Text.of(self.raw["cell"])
        headed = [(self.raw[role], source.header[column]) for role, column in found.items()]
        self.filler = is_filler(headed, self._cell, source.header[found["cell"]])

    @property
    def faults(self) -> dict[str, Flags]:
        stated = ~self._cell.blank
        return {why: bad & stated for why, bad in id_faults("cell", self._cell).items()}

    def table(self, keep: Flags) -> pd.DataFrame:
        """Give the kept rows as `cell`, `lat`, `lon` and `network`.

        `cell` is mcc-mnc-lac-cell if there is a lac. A position is NaN unless it is usable, and
        `network` is 0 if it is not stated.
        """
        ids = _ids(self._cell, keep)
        ids = ids.map({cell: cell_id(cell) for cell in ids.unique()}).astype("str")
        served = (ids != NO_SERVICE) & ~self._cell.blank[keep]
        if "node" in self.raw:
            ids = _ids(Text.of(self.raw["node"]), keep) + "-" + ids
        if "lac" in self.raw:
            for role in filter(self.raw.__contains__, ("lac", "mnc", "mcc")):
                ids = _ids(Text.of(self.raw[role]), keep) + "-" + ids
            # Network 05 in one export is network 5 in another.
            ids = ids.str.replace(r"(^|-)0+(\d)", r"\1\2", regex=True)
        table = pd.DataFrame({"cell": ids.where(served, NO_SERVICE), "lat": np.nan, "lon": np.nan})
        table["network"] = 0.0
        for role in filter(self.raw.__contains__, ("mcc", "mnc")):
            code = np.nan_to_num(Text.of(self.raw[role]).numbers()[keep])
            table["network"] = table["network"] * 1000 + code
        if self.raw.keys() >= {*POSITION_ROLES}:
            lat, lon = (Text.of(self.raw[role]).numbers()[keep] for role in POSITION_ROLES)
            placed = served & (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ((lat != 0) | (lon != 0))
            table["lat"], table["lon"] = np.where(placed, [lat, lon], np.nan)
        return table


def median_positions(table: pd.DataFrame) -> dict[str, tuple[float, float]]:
    medians = table.dropna().groupby("cell")[["lat", "lon"]].median()
    return {cell: (lat, lon) for cell, lat, lon in medians.itertuples()}


def read_bases(
    given: Input | Iterable[object], seen: Collection[str], report: ImportReport
) -> tuple[str, ...]:
    """Read the list of bases, and spell their ids as the log does."""
    if isinstance(given, Iterable) and not isinstance(given, str | pd.DataFrame):
        listed = set(map(cell_id, given))
    else:
        listed = {cell for part in _read(given, _BASES, report) for cell in part["cell"]}
    listed = listed - {NO_SERVICE}
    if not listed:
        why = report.rejections(can_list_all=False)
        raise UrmoveError("The list of bases has no cell in it.", *why)
    matched = _match(seen, listed)
    if unseen := listed - set(matched.values()):
        report.warnings.append(
            f"never in the log: {len(unseen):,} of {count_of(len(listed), 'listed base')}, "
            f"such as {min(unseen)}"
        )
    return tuple(sorted({*matched, *unseen}))


def read_towers(
    given: Input, seen: Collection[str], report: ImportReport
) -> dict[str, tuple[float, float]]:
    """The position of each cell of the log that the table has."""
    numbers = {cell.rpartition("-")[2] for cell in seen}
    parts = [  # a country's table is far larger than any one log
        part[part["cell"].str.replace(r".*-", "", regex=True).isin(numbers)]
        for part in _read(given, _TOWERS, report)
    ]
    placed = median_positions(pd.concat(parts)) if parts else {}
    matched = _match(seen, placed)
    if not matched:
        raise UrmoveError(
            "The table of towers places none of the log's cells. It needs their ids (cell, or "
            "mcc, net, area and cell), with lat and lon in degrees."
        )
    return {cell: placed[listed] for cell, listed in matched.items()}


def _read(given: Input, roles: Roles, report: ImportReport) -> Iterator[pd.DataFrame]:
    source = open_source(given, roles.topic_of, None)
    found = roles.guess(source.header, ["mcc", "mnc", "lac", "cell", *POSITION_ROLES])
    roles.require(source, found)
    for batch in source.batches([*found.values()]):
        columns = Columns(source, found, batch)
        yield columns.table(report.screen(source, batch, columns.filler, columns.faults))


def _match(seen: Collection[str], listed: Collection[str]) -> dict[str, str]:
    """Match each cell of the log to a listed id.

    That is the same id, or else the only one that differs just by lacking or adding a network
    prefix.
    """
    longer = defaultdict(list)
    for cell in listed:
        for ending in _endings(cell):
            longer[ending].append(cell)
    shared = pd.Series([end for cell in seen for end in _endings(cell)]).value_counts().to_dict()
    matched = {}
    for cell in seen:
        shorter = [end for end in _endings(cell) if end in listed and shared[end] == 1]
        options = [cell] if cell in listed else longer.get(cell, shorter)
        if len(options) == 1:
            matched[cell] = options[0]
    return matched


def _endings(cell: str) -> list[str]:
    parts = cell.split("-")
    numeric = all(part.isdigit() for part in parts)
    return ["-".join(parts[first:]) for first in range(1, len(parts))] if numeric else []


def _ids(text: Text, keep: Flags) -> pd.Series:
    """Read ids as text, undoing what pandas and spreadsheets do to numbers: 12.0 and 1,234."""
    ids = pc.replace_substring_regex(text.values, r"^(-?\d+)[.,]00?$", r"\1")
    grouped = pc.match_substring_regex(ids, r"^\d{1,3}([, \x{a0}\x{202f}]\d{3})+$")
    ids = pc.if_else(grouped, pc.replace_substring_regex(ids, r"\D", ""), ids)
    return pd.Series(ids.take(text.index[keep]), dtype="str")
