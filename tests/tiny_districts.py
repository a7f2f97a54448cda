"""Districts around the places of `tiny_logs`: A and B are in the east, C in the west, D in none."""

import geopandas as gpd
import shapely

EAST, WEST = "East", "<b>West"
DISTRICTS = gpd.GeoDataFrame(
    {"name": [EAST, WEST, "Far"]},
    geometry=[
        shapely.box(-0.553, 47, -0.5, 48),
        shapely.box(-0.555, 47, -0.553, 48),
        shapely.box(1, 47, 2, 48),
    ],
    crs=4326,
)
