"""A first look at a file: what it seems to be, and what an import would have to be told."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.cells.roles import cell_roles, find_cell_columns
from urmove.dashboard.pages.data.masking import first_rows
from urmove.errors import UrmoveError
from urmove.files.counted import without_ends
from urmove.files.dated import with_date
from urmove.files.opening import Source, open_source
from urmove.files.times import date_order_of, date_order_votes
from urmove.pipeline import rhythm
from urmove.sources.coordinates import Axes, NotDegreesError, position_roles
from urmove.sources.known import Known, knowledge
from urmove.sources.layout import TIME_ROLES, WIFI_KINDS, Layout, find_layout
from urmove.sources.place_table import find_place_roles
from urmove.sources.places import timezone_of
from urmove.sources.roles import FILE_NAME, Roles, log_roles, place_roles, roles_of_kind
from urmove.sources.sample import Sample
from urmove.sources.services import SERVICE_ROLES
from urmove.sources.time_columns import time_column

KINDS = ("log", "cells", "access_points", "services", "osm")
_POSITIONS_SAMPLED = 200
_PLACES_SAMPLED = 50


@dataclass
class Preview:
    kind: str | None  # one of KINDS
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)  # with what may name a person cut short
    roles: dict[str, str] = field(default_factory=dict)  # role -> heading
    all_roles: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # other than for the missing roles
    log_kind: str | None = None  # sessions, events, sightings, trips or counts
    counters: list[str] = field(default_factory=list)  # the headings that are each a place
    other_kind: str | None = None  # why it is not read as the trips or counts that it resembles
    header_row: int | None = None
    timezone: str | None = None
    date_order: str | None = None  # dmy, mdy or ambiguous, from the first rows
    place_ids: list[str] = field(default_factory=list)  # some of a log's
    has_positions: bool = False
    needs_crs: bool = False
    resighted_minutes: int = 0  # if its rows have no end, and devices sign in again at this pace


def preview(
    path: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    kind: str | None = None,
    log_kind: str | None = None,
    header_row: int | None = None,
    known: Known | None = None,
) -> Preview:
    """Raises only if the file cannot be read. A file of no known kind gets a log's roles."""
    if kind not in (None, *KINDS):
        raise UrmoveError(f"The kind of a file is {', '.join(KINDS)}, not {kind!r}.")
    if kind == "osm" or (kind is None and {".osm", ".pbf"} & {*Path(str(path).lower()).suffixes}):
        return Preview("osm")
    chosen, known = columns or {}, known or knowledge(None, None)
    kinds = {
        "log": log_roles(chosen),
        "cells": cell_roles(chosen if kind == "cells" else {}),
        "access_points": place_roles(chosen),
        "services": SERVICE_ROLES,
    }
    tried = [kinds[kind]] if kind else list(kinds.values())

    def topic_of(heading: str) -> str:
        return next(filter(None, (roles.topic_of(heading) for roles in tried)), "")

    sample = Sample(source := open_source(path, topic_of, encoding, header_row))
    layout = find_layout(source, sample, kinds["log"], log_kind, known)
    found = {
        "log": layout.roles,
        "cells": find_cell_columns(sample, kinds["cells"]),
        "services": position_roles(sample, SERVICE_ROLES, SERVICE_ROLES.guess(source.header)),
    }
    found["access_points"] = find_place_roles(sample, kinds["access_points"])[0]
    kind = kind or _guess_kind(kinds, found, layout, sample)
    roles, own = kinds[kind or "log"], found[kind or "log"]
    seen = Preview(
        kind,
        source.header,
        first_rows(sample, own, chosen, layout.count_form.counters if kind == "log" else ()),
        roles={roles.option(role): source.header[column] for role, column in own.items()},
        all_roles=[roles.option(role) for role in roles.names],
        missing=[roles.option(role) for role in roles.missing(own)],
        header_row=source.header_row,
    )
    if kind == "services":  # its columns go by their names alone
        seen.all_roles, seen.missing = [], []
        roles.require(source, own)
    if kind in ("log", None):
        seen.roles, seen.missing, seen.log_kind = layout.headings, layout.missing, layout.kind
        seen.questions = [] if layout.missing else layout.questions
        seen.all_roles, seen.other_kind = roles_of_kind(layout.kind), layout.other_kind
        seen.counters = [source.header[at] for at in layout.count_form.counters]
        seen.place_ids = seen.counters[:_PLACES_SAMPLED]
        places = layout.roles.get("ap", layout.roles.get("origin"))
        if places is not None and not layout.has_positions:
            ids = sample[places].text.by_row().unique()[:_PLACES_SAMPLED]
            seen.place_ids = [each for each in ids.to_pylist() if each]
        if layout.kind == "sightings" and not layout.missing:
            seen.resighted_minutes = _pace_minutes(sample, layout, known)
    _look_at_dates(seen, sample, own)
    own = {role.removeprefix("origin_"): at for role, at in own.items()}
    _look_at_positions(seen, source, sample, own)
    return seen


def _guess_kind(
    kinds: dict[str, Roles], found: dict[str, dict[str, int]], layout: Layout, sample: Sample
) -> str | None:
    complete = [kind for kind, roles in kinds.items() if not roles.missing(found[kind])]
    is_whole = not layout.missing
    if layout.kind == "counts" and is_whole and "cells" in complete:
        return "cells"
    if is_whole and (layout.place or layout.kind not in WIFI_KINDS):
        return "log"
    if "services" in complete and found["access_points"].get("ap") == found["services"]["name"]:
        return "services"  # it has a category, and no ids
    if "access_points" in complete and "cells" not in complete and layout.kind == "sightings":
        # A list of equipment may say when each was last seen, but it names each only once.
        ids = [sample[layout.roles[role]] for role in ("user", "ap") if role in layout.roles]
        if sample.rows > 1 and all(len(column.distinct) == sample.rows for column in ids):
            return "access_points"
    signs = {"cells": {"cell"}, "log": {*TIME_ROLES}, "access_points": {"lat", "lon", "position"}}
    partial = [kind for kind in signs if signs[kind] & {*found[kind]}]
    if "log" in partial and "log" not in complete:  # its table may be yet to come
        complete = [kind for kind in complete if kind == "cells"]
    return next(iter([*complete, *partial]), None)


def _look_at_dates(seen: Preview, sample: Sample, found: Mapping[str, int]) -> None:
    times = [sample[found[role]].text.by_row() for role in TIME_ROLES if role in found]
    if "date" in found:
        times = [with_date(column, sample[found["date"]].values) for column in times]
    if seen.log_kind == "counts":
        times = [without_ends(sample[found[r]].values) for r in ("start", "date") if r in found]
    seen.date_order, _ = date_order_of([date_order_votes(column) for column in times])


def _look_at_positions(
    seen: Preview, source: Source, sample: Sample, found: Mapping[str, int]
) -> None:
    seen.has_positions = "position" in found or found.keys() >= {"lat", "lon"}
    if not seen.has_positions:
        return
    x, y = Axes().written(source, found, {role: sample[at].values for role, at in found.items()})
    with suppress(UrmoveError):  # the import will say that there is no position
        try:
            lon, lat = Axes().in_degrees(x, y, source)
        except NotDegreesError:
            seen.needs_crs = True
            return
        placed = np.flatnonzero(np.isfinite(lat))[:_POSITIONS_SAMPLED]
        seen.timezone = timezone_of(pa.table({"lat": lat[placed], "lon": lon[placed]}))


def _pace_minutes(sample: Sample, layout: Layout, known: Known) -> int:
    roles = layout.roles
    time = next(sample[roles[role]] for role in TIME_ROLES if role in roles)
    seconds = time_column(
        time, sample[roles["date"]] if "date" in roles else None, known.zone
    ).seconds
    place = 0 if layout.headings["ap"] == FILE_NAME else sample[roles["ap"]].text.index
    rows = pd.DataFrame({"user": sample[roles["user"]].text.index, "s": seconds, "place": place})
    user, seconds, place = rows.dropna().sort_values(["user", "s"]).to_numpy(np.int64).T
    activity = rhythm.Activity(user, seconds * 1_000_000, np.ones(len(user), bool), place)
    return rhythm.pace_minutes(activity) if len(user) else 0
