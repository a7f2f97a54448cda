"""Keeping districts in a workspace, replacing them and removing them."""

from collections.abc import Callable
from os import PathLike

from urmove.errors import UrmoveError
from urmove.mobility.grouping import OTHER, OUTSIDE
from urmove.store.districts import DISTRICTS, districts_table
from urmove.store.transaction import changing
from urmove.workspace import Workspace
lazy from urmove.sources.areas import Areas, read_areas


def set_districts(workspace: str | PathLike[str], districts: Areas | None) -> None:
    """Keep districts in a workspace, in place of any that it has, for `by="districts"`.

    Imports and `undo` leave them as they are. The read-only link sees their names and outlines.

    Args:
        workspace: Its folder.
        districts: A map file or a GeoDataFrame of named polygons, or None to remove them.
            Polygons with one name are one district.

    Example:
        >>> urmove.set_districts("angers", "districts.geojson")
    """
    store_districts(Workspace(workspace), districts, lambda: None)


def store_districts(city: Workspace, districts: Areas | None, on_wait: Callable[[], None]) -> None:
    """`on_wait` is called while another change holds the workspace, and may give up by raising."""

    if districts is None:
        with changing(city.path, on_wait) as change:
            change.drop(DISTRICTS)
        return
    areas = read_areas(districts)
    if reserved := {OTHER, OUTSIDE} & set(areas["name"]):
        raise UrmoveError(f"The name {min(reserved)} has a meaning in results. Rename that area.")
    if city.has_places and not any(city.places().inside(each).any() for each in areas["geometry"]):
        raise UrmoveError(f"No {city.words.place} lies inside any of those areas.")
    with changing(city.path, on_wait) as change:
        change.put(DISTRICTS, districts_table(areas))
