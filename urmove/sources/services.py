"""The user's own table of services to recommend."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from opening_hours import validate

from urmove.common.arrays import UNKNOWN
from urmove.errors import UrmoveError
from urmove.files.opening import Batch, Input, Source, open_source
from urmove.files.values import Text
from urmove.sources.coordinates import POSITION_ROLES, Axes, position_roles, with_positions
from urmove.sources.faults import is_filler
from urmove.sources.profiles import language_code
from urmove.sources.report import ImportReport, count_of
from urmove.sources.roles import Roles
from urmove.sources.sample import Sample
from urmove.store.visits import LANGUAGES

MOST_SERVICES = 20_000
SERVICE_ROLES = Roles(
    "services",
    [("name",), ("category",), ("lat", "position"), ("lon", "position")],
    can_choose=False,
)


def read_services(given: Input, axes: Axes, encoding: str | None, report: ImportReport) -> pa.Table:
    given, axes = with_positions(given, axes)
    source = open_source(given, SERVICE_ROLES.topic_of, encoding)
    found = position_roles(Sample(source), SERVICE_ROLES, SERVICE_ROLES.guess(source.header))
    SERVICE_ROLES.require(source, found)
    parts: list[pd.DataFrame] = []
    for batch in source.batches(list(found.values())):
        if sum(map(len, parts)) + len(batch.lines) > MOST_SERVICES:
            raise UrmoveError(f"{source.name} lists over {MOST_SERVICES:,} services, the limit.")
        parts.append(_check(source, found, batch, axes, report))
    if not sum(map(len, parts)):
        raise UrmoveError(f"{source.name} lists no service.", *report.rejections())
    table = pd.concat(parts).drop_duplicates(["name", "category", "lon", "lat"])
    report.sources.append(f"{source.name} ({count_of(len(table), 'service')})")
    return pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()


def _check(
    source: Source, found: dict[str, int], batch: Batch, axes: Axes, report: ImportReport
) -> pd.DataFrame:
    text = dict(zip(found, map(Text.of, batch.columns), strict=True))
    table = pd.DataFrame({"languages": "", "opening_hours": ""}, range(len(batch.lines)))
    for role, column in text.items():
        if role not in POSITION_ROLES:
            table[role] = column.by_row().to_pandas().mask(column.blank, "")
    x, y = axes.written(source, found, dict(zip(found, batch.columns, strict=True)))
    table["lon"], table["lat"] = axes.in_degrees(x, y, source)
    table["category"] = table["category"].str.lower()
    spoken = [
        [language_code(word) for word in re.findall(r"[^\s,;|/]+", cell)]
        for cell in table["languages"]
    ]
    faults = {
        "it has no name": table["name"] == "",
        "it has no category": table["category"] == "",
        "it has no usable position": table["lat"].isna(),
        "one of its languages is not known": [UNKNOWN in codes for codes in spoken],
        "its opening hours are not like Mo-Fr 09:00-17:00; Sa 10:00-14:00": [
            bool(hours) and not validate(hours) for hours in table["opening_hours"]
        ],
    }
    headings = [source.header[position] for position in found.values()]
    cells = list(zip(batch.columns, headings, strict=True))
    filler = is_filler(cells, text["name"], source.header[found["name"]])
    keep = report.screen(source, batch, filler, {f: np.array(of, bool) for f, of in faults.items()})
    table["languages"] = [" ".join(LANGUAGES[code].as_py() for code in codes) for codes in spoken]
    return table[keep]
