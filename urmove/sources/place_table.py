"""Reading the user's table of access points."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, pair_key
from urmove.common.ids import MAC_SPELLINGS
from urmove.errors import UrmoveError
from urmove.files.counted import read_counts
from urmove.files.opening import Batch, Described, Input, open_source
from urmove.files.positions import POSITION
from urmove.files.values import Text
from urmove.sources.coordinates import POSITION_ROLES, Axes, position_roles, with_positions
from urmove.sources.faults import id_faults, is_filler
from urmove.sources.place_ids import Ids, PlaceIndex, keys_of
from urmove.sources.places import Row, to_listed
from urmove.sources.report import ImportReport, count_of
from urmove.sources.roles import Roles, place_roles
from urmove.sources.sample import Column, Sample, is_most

_SEVERAL_MACS = re.compile(rf"(?i)(?:(?:{MAC_SPELLINGS})[,;| ]*){{2,}}")


class PlaceTable:
    """Its columns' roles are known on opening, but which ids count depends on the logs."""

    def __init__(
        self, given: Input, chosen: Mapping[str, str], axes: Axes, encoding: str | None
    ) -> None:
        self.roles = place_roles(given.columns if isinstance(given, Described) else chosen)
        given, self._axes = with_positions(given, axes)
        self.source = open_source(given, self.roles.topic_of, encoding)
        self.sample = Sample(self.source)
        self.found, self._ids = find_place_roles(self.sample, self.roles)

    @cached_property
    def ids(self) -> dict[int, Ids]:
        """By position, every column that could hold the ids in a log."""
        return {
            position: _ids_in(self._read[0][position].to_pylist())
            for position in self._id_positions
        }

    def positions(self) -> pa.Table:
        """`lat` and `lon` of each row."""
        rows, _ = self._read
        lon, lat = self._axes.in_degrees(rows["x"].to_numpy(), rows["y"].to_numpy(), self.source)
        return pa.table(
            {"lat": pa.array(lat, from_pandas=True), "lon": pa.array(lon, from_pandas=True)}
        )

    def listed(
        self, logged_ids: Iterable[pa.Array], report: ImportReport, *, has_docks: bool = False
    ) -> pa.Table:
        """The table as a workspace keeps it. `logged_ids` are some of each log's place ids.

        The capacity of a station that `has_docks` is in bicycles, and is not read.
        """
        (rows, rejections), source = self._read, self.source
        report.add(rejections)
        found, other_ids = self._choose_ids([ids for ids in logged_ids if len(ids)])
        aliases: list[set[str]] = [set() for _ in range(len(rows["line"]))]
        for row, key in (each for position in other_ids for each in self.ids[position]):
            aliases[row].add(key)
        table = self.positions()
        for role in ("ap", "name", "zone"):
            stated = rows[found[role]] if role in found else pa.nulls(len(table), pa.string())
            table = table.append_column(role, stated)
        if has_docks:
            found.pop("capacity", None)
        if "capacity" in found:
            people = read_counts(rows[found["capacity"]])
            table = table.append_column("capacity", pa.array(people, mask=~(people > 0)))

        places: dict[str, Row] = {}
        keys = keys_of(table["ap"].to_pylist())
        for row, key, line, others in zip(
            table.to_pylist(), keys, rows["line"].to_pylist(), aliases, strict=True
        ):
            first = places.setdefault(key, row | {"line": line, "aliases": []})
            if any(first[name] != row[name] for name in ("name", "zone", "lat", "lon")):
                raise UrmoveError(
                    f"{source.name} lists {first['ap']} in different ways, on {source.unit}s "
                    f"{first['line']} and {line}. Keep one."
                )
            first["aliases"] = sorted({*first["aliases"], *others})
        if unplaced := [place["line"] for place in places.values() if place["lat"] is None]:
            lines = f"{count_of(len(unplaced), source.unit)}: {', '.join(map(str, unplaced[:10]))}"
            report.warnings.append(f"{source.name} gives no usable position on {lines}")
        used = [f"{self.roles.option(role)} = {source.header[at]}" for role, at in found.items()]
        if other_ids:
            used.append(f"other ids = {' and '.join(source.header[at] for at in other_ids)}")
        size = count_of(len(places), report.place_noun)
        report.sources.append(f"{source.name} ({size}; {', '.join(used)})")
        return to_listed(places.values())

    def _choose_ids(self, logged_ids: list[pa.Array]) -> tuple[dict[str, int], list[int]]:
        """The roles, with `ap` the column that the logs use; and the places' other ids."""

        def serves(ids: pa.Array, positions: Iterable[int]) -> bool:
            return is_most(PlaceIndex(self.ids[at] for at in positions).find(ids) != UNKNOWN)

        found = dict(self.found)
        named = [found[role] for role in ("ap", "name") if role in found]
        unserved = [ids for ids in logged_ids if not serves(ids, named)]
        others = [column for column in self._ids if column.position not in named]
        used = [c.position for c in others if any(serves(ids, [c.position]) for ids in unserved)]
        kept = {c.position for c in others if _says_id(c) or c.position in used} | {found["ap"]}
        if used and len(unserved) == len(logged_ids) and "ap" not in self.roles.chosen:
            rows = self._read[0]
            whole = [
                at for at in used if len(self.ids[at]) == len(rows[at]) and not rows[at].null_count
            ]
            found["ap"] = next(iter(whole), found["ap"])
        return found, sorted(kept - {found["ap"], found.get("name")})

    @property
    def _id_positions(self) -> list[int]:
        named = [self.found[role] for role in ("ap", "name") if role in self.found]
        return list(dict.fromkeys([*named, *(column.position for column in self._ids)]))

    @cached_property
    def _read(self) -> tuple[dict[str | int, pa.Array], ImportReport]:
        """The good rows, with `line`, `x`, `y` and each column by position; and the others."""
        self.roles.require(self.source, self.found)
        wanted, report = list({*self.found.values(), *self._id_positions}), ImportReport()
        parts = [self._check(wanted, batch, report) for batch in self.source.batches(wanted)]
        if not sum(len(part["line"]) for part in parts):
            raise UrmoveError(f"{self.source.name} lists no access point.", *report.rejections())
        return {name: pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}, report

    def _check(
        self, wanted: list[int], batch: Batch, report: ImportReport
    ) -> dict[str | int, pa.Array]:
        source, read = self.source, dict(zip(wanted, batch.columns, strict=True))
        columns = {role: read[position] for role, position in self.found.items()}
        cells = [(read[position], source.header[position]) for position in self.found.values()]
        ap = Text.of(columns["ap"])
        filler = is_filler(cells, ap, source.header[self.found["ap"]])
        keep = report.screen(source, batch, filler, id_faults("access point", ap))
        x, y = self._axes.written(source, self.found, columns)
        rows: dict[str | int, pa.Array] = {
            "line": pa.array(batch.lines),
            "x": pa.array(x),
            "y": pa.array(y),
        }
        for position, column in read.items():
            text = Text.of(column)
            rows[position] = pc.if_else(text.is_any(""), None, text.by_row())
        return {name: column.filter(keep) for name, column in rows.items()}


def _ids_in(cells: list[str | None]) -> Ids:
    """A cell may list several MAC addresses."""
    ids = [
        (row, each)
        for row, cell in enumerate(cells)
        if cell
        for each in (
            re.findall(MAC_SPELLINGS, cell.lower())
            if _SEVERAL_MACS.fullmatch(cell) and not cell.isalnum()
            else [cell]
        )
    ]
    return list(zip((row for row, _ in ids), keys_of([each for _, each in ids]), strict=True))


def find_place_roles(sample: Sample, roles: Roles) -> tuple[dict[str, int], list[Column]]:
    """The position of each role, and all the columns that could hold ids."""
    found = position_roles(sample, roles, roles.guess([column.heading for column in sample]))
    ids = _identifying(sample, found)
    by_words = {
        "name": [column for column in ids if column.says("name")],
        "ap": sorted(ids, key=lambda c: (not _says_id(c), c.is_numbers, c.says("name"))),
    }
    for role, columns in by_words.items():
        if columns and role not in found and role not in roles.chosen:
            found[role] = columns[0].position
    return {role: found[role] for role in roles.names if role in found}, ids


def _identifying(sample: Sample, found: Mapping[str, int]) -> list[Column]:
    """The columns in which no value comes at two positions, and that are not measures."""
    where = [sample[found[role]].text.index for role in POSITION_ROLES if role in found]
    spot = np.unique(where or [np.arange(sample.rows)], axis=1, return_inverse=True)[1]
    taken = {found.get(role) for role in (*POSITION_ROLES, "zone", "capacity")}

    def is_identifying(column: Column) -> bool:
        values, pairs = (
            len(column.distinct),
            np.unique(pair_key(column.text.index, spot)[column.filled]),
        )
        is_telling = spot.max(initial=0) + 1 < 2 * values and len(pairs) <= 1.1 * values
        return bool(is_telling) and not column.mostly(rf"^-?\d+[.,]\d+$|{POSITION}")

    return [column for column in sample if column.position not in taken and is_identifying(column)]


def _says_id(column: Column) -> bool:
    return column.is_macs or column.says("identifier") or column.is_named("ap", table="places")
