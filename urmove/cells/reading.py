"""From a file or a DataFrame to a cell log."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.cells import tables
from urmove.cells.log import LONGEST_STAY_S, NO_SERVICE, CellLog
from urmove.cells.roles import cell_roles, find_cell_columns
from urmove.common.arrays import run_starts
from urmove.common.clock import NO_TIME, SECOND_US, find_zone, wall_to_utc_us
from urmove.errors import Notice, Setting, UrmoveError, prefixed
from urmove.files.dated import with_date
from urmove.files.opening import Batch, Input, Source, open_source
from urmove.files.values import Text
from urmove.sources.faults import NOT_A_TIME
from urmove.sources.intervals import read_column
from urmove.sources.places import timezone_of
from urmove.sources.readers import check_date_order, find_date_order
from urmove.sources.report import ImportReport, count_of
from urmove.sources.sample import Sample
from urmove.sources.words import VALUES

# A phone that is back on a network this soon never left it.
_SWITCHING_US = 600 * SECOND_US
_MOST_STEPS_BACK = 0.1  # as a share of the steps: more is disorder, not a clock being set
_FEW_STEPS_BACK = 2


def read_log(
    log: Input,
    *,
    towers: Input | None = None,
    bases: Input | Iterable[object] | None = None,
    name: str | None = None,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> CellLog:
    """Read one phone's cell log, without storing it.

    Args:
        log: A file or a DataFrame with `time` and `cell` (or `mcc`, `mnc`, `lac` and `cell_id`),
            and optionally `lat` and `lon`.
        towers: A table of the cells' positions, in OpenCelliD's layout.
        bases: A table or a list of the cells that are bases. By default, bases are learnt.
        name: What to call the log; by default, its file's name.
        timezone: The phone's clock; by default that of the positions, or else UTC.
        columns: The heading for a role, like {"cell": "tower"}.
        date_order: "dmy", "mdy" or "ymd", for dates like 03/10/2015.
        encoding: Of text files that are not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A `CellLog`. Its `notes` say what was assumed or left out.

    Example:
        >>> log = urmove.cells.read_log("cells.csv", bases="bases.csv")
    """
    check_date_order(date_order)
    roles = cell_roles(columns or {})
    report = ImportReport()
    source = open_source(log, roles.topic_of, encoding)
    found = find_cell_columns(Sample(source), roles)
    roles.require(source, found)
    rows = _on_one_network(_read_rows(source, found, date_order, report), report)

    seen = set(rows["cell"].unique()) - {NO_SERVICE}
    if not seen:
        raise UrmoveError(f"{source.name} has no row with a cell in it.")
    positions = tables.median_positions(rows[["cell", "lat", "lon"]])
    if towers is not None:
        positions |= tables.read_towers(towers, seen, report)
    if len(positions) < len(seen) and (positions or found.keys() & {*tables.POSITION_ROLES}):
        report.warnings.append(f"no position for {count_of(len(seen) - len(positions), 'cell')}")
    listed = None if bases is None else tables.read_bases(bases, seen, report)

    zone = find_zone(timezone or _timezone(positions, rows, report))
    rows = _in_order(rows, zone, source, report)
    changes = rows[run_starts(pd.factorize(rows["cell"])[0])]
    if repeats := len(rows) - len(changes):
        report.assumptions.append(f"no change of cell in {count_of(repeats, 'row')}")
    left_out = [prefixed("left out ", line) for line in report.rejections(can_list_all=False)]
    return CellLog(
        name or ("phone" if isinstance(log, pd.DataFrame) else Path(source.name).stem),
        changes["row"].to_numpy(),
        changes["us"].to_numpy(),
        changes["cell"].tolist(),
        int(rows["us"].iloc[-1]),
        zone,
        positions,
        listed,
        notes=(*left_out, *report.assumptions, *report.warnings),
    )


def _read_rows(
    source: Source, found: dict[str, int], date_order: str | None, report: ImportReport
) -> pd.DataFrame:
    def written_times(batch: Batch) -> pa.Array:
        read = dict(zip(found, batch.columns, strict=True))
        return with_date(read["time"], read["date"]) if "date" in read else read["time"]

    @cache
    def order_of_dates() -> str:
        every_time = map(written_times, source.batches([*found.values()]))
        return date_order or find_date_order(source.name, every_time, report)

    parts = []
    neighbours = counted = 0
    phones: set[str] = set()
    for batch in source.batches([*found.values()]):
        columns = tables.Columns(source, found, batch)
        times = read_column(
            written_times(batch), source.header[found["time"]], order_of_dates, None
        )
        # A damaged or a neighbour's row keeps its number; an empty line has none.
        damaged = np.array([line for line, _ in batch.damaged], np.int64)
        lines = np.sort(np.append(batch.lines[~columns.filler], damaged))
        numbers = counted + 1 + np.searchsorted(lines, batch.lines)
        counted += len(lines)
        skip = columns.filler
        for role, said in [("neighboring", "yes"), ("serving", "no")]:
            if role in found:
                heard_only = Text.of(columns.raw[role]).is_any_case_of(*VALUES[said]) & ~skip
                skip = skip | heard_only
                neighbours += int(heard_only.sum())
        faults = {f"its time {NOT_A_TIME}": times.unreadable, "it has no time": times.us == NO_TIME}
        keep = report.screen(source, batch, skip, faults | columns.faults)
        if "phone" in found:
            phone = Text.of(columns.raw["phone"])
            phones.update(
                phone.values.take(np.unique(phone.index[keep & ~phone.blank])).to_pylist()
            )
        more = {"row": numbers, "line": batch.lines, "us": times.us, "is_utc": times.is_utc}
        parts.append(columns.table(keep).assign(**{k: v[keep] for k, v in more.items()}))
    if len(phones) > 1:
        raise UrmoveError(
            Notice(
                f"{source.name} has {len(phones):,} phones in its column "
                f"{source.header[found['phone']]!r}, and a cell log is one phone's. "
                "Split the file.",
                " If it is one trace, say so with {}.",
                Setting("column", "phone="),
            )
        )
    kept = sum(map(len, parts))
    bad = len(report.rejected)
    if bad > kept:
        heading = f"{source.name} was not read, as {bad:,} of {bad + kept:,} rows are bad:"
        raise UrmoveError(heading, *report.rejections(can_list_all=False))
    if not parts:
        raise UrmoveError(f"{source.name} has a header and no rows.")
    if neighbours:
        report.assumptions.append(f"left out {count_of(neighbours, 'row')} of neighbouring cells")
    return pd.concat(parts, ignore_index=True)


def _on_one_network(rows: pd.DataFrame, report: ImportReport) -> pd.DataFrame:
    """If the phone has two SIMs, keep the rows of the network that it logs most.

    The other network's rows are kept where the first is silent, as it is abroad.
    """
    served = rows[rows["cell"] != NO_SERVICE]
    if served["network"].nunique() < 2:
        return rows
    main = served["network"].value_counts(sort=False).idxmax()
    main_us = np.sort(served["us"][served["network"] == main].to_numpy())
    us = rows["us"].to_numpy()
    main_us = np.concatenate([[0], main_us, [2**62]])
    before_us = main_us[np.searchsorted(main_us, us, "right") - 1]
    after_us = main_us[np.searchsorted(main_us, us)]
    is_second = (
        (rows["network"] != main) & (rows["network"] != 0) & (after_us - before_us <= _SWITCHING_US)
    )
    # The second SIM's row may also come just before the first's, or just after its last.
    is_second |= (
        is_second.any()
        & (rows["network"] != main)
        & (np.minimum(us - before_us, after_us - us) <= 60 * SECOND_US)
    )
    if is_second.any():
        report.assumptions.append(
            f"left out {count_of(int(is_second.sum()), 'row')} of a second network, "
            "which the phone "
            "was on at the same time"
        )
    return rows[~is_second]


def _timezone(
    positions: Mapping[str, tuple[float, float]], rows: pd.DataFrame, report: ImportReport
) -> str:
    if positions:
        lat, lon = zip(*positions.values(), strict=True)
        if found := timezone_of(pa.table({"lat": lat, "lon": lon})):
            return found
    if rows["is_utc"].any():
        fact = "times of day are in UTC, for want of a position"
        report.assumptions.append(Notice(fact, "; see {}", Setting("timezone")))
    return "UTC"


def _in_order(
    rows: pd.DataFrame, zone: ZoneInfo, source: Source, report: ImportReport
) -> pd.DataFrame:
    """Put the rows in order, and convert `us` to UTC.

    A phone writes its rows in order, so their order is trusted over its clock.
    """
    steps_us = np.diff(rows["us"])
    back, forward = int((steps_us < 0).sum()), int((steps_us > 0).sum())
    if back > forward:
        report.assumptions.append("the newest row comes first, so the log is read from its end")
        rows = rows[::-1]
        back = forward
    written_us = rows["us"].to_numpy()
    is_utc = rows["is_utc"].to_numpy()
    first_us, second_us = (
        np.where(is_utc, written_us, wall_to_utc_us(written_us, zone, second_pass=again))
        for again in (False, True)
    )
    if back > max(_FEW_STEPS_BACK, _MOST_STEPS_BACK * len(steps_us)):
        report.assumptions.append("the rows are out of order, so they are sorted by time")
        rows = rows.assign(us=first_us).sort_values("us", kind="stable")
    else:
        repeated_hour = (first_us < np.maximum.accumulate(first_us)) & (second_us > first_us)
        rows = rows.assign(us=np.where(repeated_hour, second_us, first_us))

    steps_us = np.diff(rows["us"])
    served = (rows["cell"] != NO_SERVICE).to_numpy()[:-1]
    oddities = {
        "the clock steps back at {}; the rows keep their order": steps_us < 0,
        "over a day passes before {}; such a stay counts as one day": served
        & (steps_us > LONGEST_STAY_S * SECOND_US),
    }
    for note, odd in oddities.items():
        lines = rows["line"].to_numpy()[1:][odd]
        if len(lines):
            others = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            report.warnings.append(note.format(f"{source.unit} {lines[0]}{others}"))
    return rows
