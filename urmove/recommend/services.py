"""What can be recommended: the workspace's own table, or else the extract's named venues."""

import hashlib
from datetime import datetime

import numpy as np
import pandas as pd
from opening_hours import OpeningHours, validate

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.geometry import distance_m
from urmove.errors import Notice, Setting, UrmoveError
from urmove.workspace import Workspace, stored_state


class NoServicesError(UrmoveError):
    pass


class Services:
    """Arrays and lists have an entry for each service, and its place in them is its code."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.names: list[str] = table["name"].tolist()
        self.categories: list[str] = table["category"].tolist()
        self.lon_lat: Floats = table[["lon", "lat"]].to_numpy(float)
        # A service gets the same id in any later table, so what was learnt of it stays with it.
        self.ids = [
            hashlib.sha256(f"{name}\n{category}\n{lon:.4f},{lat:.4f}".encode()).hexdigest()[:12]
            for name, category, (lon, lat) in zip(
                self.names, self.categories, self.lon_lat, strict=True
            )
        ]
        self.code_of = {id_: code for code, id_ in enumerate(self.ids)}
        self._languages = [text.split() for text in table["languages"].fillna("")]
        texts = table["opening_hours"].fillna("")
        parsed = {text: OpeningHours(text) for text in set(texts) if validate(text)}
        self._hours = [parsed.get(text) for text in texts]

    @staticmethod
    def of(city: Workspace) -> Services:
        own = stored_state(city).tables.get("services")
        if own is not None:
            return Services(own.to_pandas())
        venues = city.streets.venues if city.streets else pd.DataFrame(columns=["name", "kind"])
        named = venues[venues["name"].notna() & (venues["kind"] != "stop")]
        if named.empty:
            raise NoServicesError(
                Notice(
                    "This workspace has no services to recommend. Import a table of them "
                    "(name, category, lat, lon), or an OpenStreetMap extract for its shops and "
                    "cafés.",
                    " Use {}.",
                    Setting("services"),
                    Setting("osm"),
                )
            )
        category = named["category"].replace("yes", "shop").str.replace("_", " ")
        return Services(named.assign(category=category, languages=None))

    def __len__(self) -> int:
        return len(self.ids)

    def away_m(self, lon: float, lat: float) -> Floats:
        return distance_m(self.lon_lat, np.array([lon, lat]))

    def are_open(self, codes: Ints, at: datetime) -> Flags:
        """With no hours, or none that can be read, a service counts as open."""
        wall = at.replace(tzinfo=None)
        hours = (self._hours[code] for code in codes.tolist())
        return np.array([own is None or not own.is_closed(wall) for own in hours], bool)

    def speak(self, codes: Ints, language: str | None) -> Floats:
        """1 if it offers the language, −1 if it lists only others, and 0 if that is unknown."""
        lists = [self._languages[code] for code in codes.tolist()]
        return np.array(
            [(1 if language in own else -1) if own and language else 0 for own in lists]
        )
