"""A city's streets from OpenStreetMap: walking paths, venues and an offline basemap."""

from urmove.streets.read import read_streets
from urmove.streets.streets import Streets

__all__ = ["Streets", "read_streets"]
