"""The two ends of a trip: their places, and a person for each trip that names none."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Flags, Floats, Ints, scramble
from urmove.common.ids import canonical_ap, label_keys
from urmove.files.positions import read_positions
from urmove.files.values import Text
from urmove.sources.words import VALUES

ENDS = ("origin", "destination")
STATION_DECIMALS = 5  # of a degree, which is about a metre
SQUARE_DECIMALS = 3  # about 100 m


def with_ends(columns: Mapping[str, pa.Array], decimals: int) -> dict[str, pa.Array]:
    """Give each end that has no id, but has a position, that position as its id."""
    named = dict(columns)
    for end in ENDS:
        if not columns.keys() & {f"{end}_lat", f"{end}_position"}:
            continue
        lon, lat = _written_position(columns, end)
        ids = Text.of(columns.get(end, pa.nulls(len(lon), pa.string())))
        has_no_id = ids.is_any_case_of("", *VALUES["no_id"])
        is_spot = has_no_id & np.isfinite(lon + lat) & ((lon != 0) | (lat != 0))
        lon, lat = (np.where(is_spot, axis.round(decimals) + 0.0, axis) for axis in (lon, lat))
        spots = pc.binary_join_element_wise(
            *(pa.array(axis[is_spot]).cast(pa.string()) for axis in (lat, lon)), ", "
        )
        named[end] = pc.replace_with_mask(ids.by_row(), pa.array(is_spot), spots)
        named |= {f"{end}_lon": pa.array(lon), f"{end}_lat": pa.array(lat)}
        named[f"{end}_is_spot"] = pa.array(is_spot)
    return named


def _written_position(columns: Mapping[str, pa.Array], end: str) -> tuple[Floats, Floats]:
    if f"{end}_position" in columns:
        return read_positions(Text.of(columns[f"{end}_position"]), x_first=False)
    return Text.of(columns[f"{end}_lon"]).numbers(), Text.of(columns[f"{end}_lat"]).numbers()


def trip_keys(times_us: Sequence[Ints], places: Sequence[Text], key: bytes) -> Ints:
    """A number that follows from a trip's times and places, to stand for a missing user."""
    salt = hashlib.blake2b(key=key, person=b"trip", digest_size=8).digest()
    keys: Ints = np.frombuffer(salt, "<u8")
    labels = [label_keys(canonical_ap(ids.values).to_pylist())[ids.index] for ids in places]
    for values in (*times_us, *labels):
        keys = scramble(keys ^ values.astype(np.uint64))
    return keys


def with_a_person_each(parts: Sequence[pa.Table], are_nameless: Sequence[Flags]) -> list[pa.Table]:
    """Tell apart a file's nameless trips that have the same key, as friends who ride together do.

    They are numbered in turn, so the same file gives the same people again.
    """
    if not parts:
        return []
    keys = np.concatenate([part["user"].to_numpy() for part in parts])
    turn = pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy(np.uint64)
    keys = np.where(np.concatenate(are_nameless), scramble(keys + turn), keys)
    users = np.split(keys, np.cumsum([len(part) for part in parts])[:-1])
    return [
        part.set_column(part.schema.get_field_index("user"), "user", pa.array(own))
        for part, own in zip(parts, users, strict=True)
    ]
