"""The tables behind `Streets`. Workspaces store them, so a change here is a change of format.

Coordinates are WGS 84 degrees, and every `geometry` is WKB.

bounds  One row: the box that the other tables cover.
edges   The walking graph, one row for both directions of a segment. `u` and `v` number the
        junctions from 0, and `geometry` runs from `u` to `v`. A metre of the segment costs
        `penalty` metres in routing. `covered` marks tunnels and indoor ways.
venues  Stops, cafés, shops and other places to go. Only a stop may lack a name.
trams   The tram tracks.
shapes  What the basemap draws: a line or polygon of a `kind` that `style.py` knows, with its
        box, so that a tile decodes only what it shows.
labels  What the basemap names: a street's line, or a square's or park's polygon.

A path is a list of rows of `edges` in travel order: `i` from `u` to `v`, and `~i` (that is,
`-i - 1`) from `v` to `u`.
"""

import pyarrow as pa

_BOX = dict.fromkeys(("west", "south", "east", "north"), pa.float64())

BOUNDS = pa.schema(_BOX)
EDGES = pa.schema(
    {
        "u": pa.int32(),
        "v": pa.int32(),
        "name": pa.string(),
        "highway": pa.string(),
        "covered": pa.bool_(),
        "penalty": pa.float32(),
        "length_m": pa.float32(),
        "geometry": pa.binary(),
    }
)
VENUES = pa.schema(
    {
        "name": pa.string(),
        "kind": pa.string(),
        "category": pa.string(),
        "lon": pa.float64(),
        "lat": pa.float64(),
        "opening_hours": pa.string(),
    }
)
TRAMS = pa.schema({"geometry": pa.binary()})
SHAPES = pa.schema({"kind": pa.string(), **_BOX, "geometry": pa.binary()})
LABELS = pa.schema({"kind": pa.string(), "text": pa.string(), "geometry": pa.binary()})
