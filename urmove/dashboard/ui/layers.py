"""The switchable layers of the street map."""

from typing import Any

from urmove.dashboard.ui.frames import Line, points_of
from urmove.streets import Streets

# Label, colour and shape: shapes tell the layers apart where colours cannot.
LAYERS = {
    "tram": ("Tram lines", "#00985f", "line"),
    "stop": ("Stops", "#00985f", "square"),
    "cafe": ("Cafés", "#b5651d", "diamond"),
    "shop": ("Shops", "#a45de0", "triangle"),
    "other": ("Other venues", "#1fa2b8", "cross"),
}


def layer(streets: Streets, kind: str) -> dict[str, Any]:
    _, colour, shape = LAYERS[kind]
    venues = streets.venues[streets.venues["kind"] == kind]
    categories = venues["category"].str.replace("_", " ")
    tracks = points_of(streets.tram_lines) if kind == "tram" else []
    return {
        "colour": colour,
        "shape": shape,
        "lines": [Line(points, colour, 2, "Tram line", opacity=0.9) for points in tracks],
        "points": venues[["lon", "lat"]].to_numpy().ravel().tolist(),
        "names": venues["name"].fillna(categories).tolist(),
        "categories": categories.tolist(),
    }
