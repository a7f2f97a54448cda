"""The places' names beside their ids, in tables that leave urmove."""

import pandas as pd

from urmove.mobility.grouping import Grouping
from urmove.store.places import Places


def with_names(table: pd.DataFrame, places: Places | Grouping) -> pd.DataFrame:
    """Add the names as the last columns, so that the others keep their positions."""
    name_of = dict(zip(places.frame["ap"].tolist(), places.names, strict=True))
    names = {
        f"{end}_name": table[end].map(name_of) for end in ("origin", "destination") if end in table
    }
    if "route" in table:
        names["route_names"] = table["route"].map(
            lambda stops: " > ".join(name_of[stop] for stop in stops)
        )
    return table.assign(**{column: values.astype("str") for column, values in names.items()})
