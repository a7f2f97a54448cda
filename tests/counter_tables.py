"""The counters' stored cells, as a dictionary."""

import numpy as np

from urmove.store.series import SLOTS, read_block
from urmove.store.tables import Tables


def cells_of(city, unit):
    """The total and the coverage, by place, date and slot."""
    tables, cells = Tables(city.path, city.manifest), {}
    ids = tables["counters/ap/places"]["ap"].combine_chunks()
    for name in city.manifest.names(f"counters/ap/series/{unit}/"):
        block = read_block(tables, name, ids)
        dates = np.datetime_as_string(block.days(unit).astype("datetime64[D]")).tolist()
        slots = (block.step % SLOTS * (unit == "hours")).tolist()
        keys = zip(ids.take(block.place).to_pylist(), dates, slots, strict=True)
        values = zip(block.total.tolist(), block.coverage.astype(float).round(4), strict=True)
        cells.update(zip(keys, values, strict=True))
    return cells
