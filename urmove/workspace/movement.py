"""Movement between groups of places: journeys between districts, and flows between clusters."""

import numpy as np
import pandas as pd
import shapely
lazy from geopandas import GeoDataFrame

from urmove.common.arrays import ratio
from urmove.common.clock import Moment
from urmove.errors import UrmoveError
from urmove.mobility.filters import EVERYONE, Filter
from urmove.mobility.grouping import Grouping, as_level, by_districts, clustered
from urmove.mobility.journeys import find_journeys
from urmove.privacy import WITHHELD, Users
from urmove.store.districts import DISTRICTS, read_districts
from urmove.store.places import LEVELS
from urmove.workspace.folder import from_one_state
from urmove.workspace.windows import WindowQuestions
lazy from urmove.sources.areas import Areas, read_areas


class MovementQuestions(WindowQuestions):
    @property
    def has_districts(self) -> bool:
        """Whether the workspace keeps districts, which `urmove.set_districts` gives it."""
        return DISTRICTS in self.manifest.tables

    @from_one_state
    def districts(self) -> GeoDataFrame:
        """List the districts that the workspace keeps.

        Returns:
            A GeoDataFrame of each one's `name`, its number of `places` and its outline. It has no
            rows if there are none.

        Example:
            >>> city.districts()
        """

        parts = read_districts(self._current().snapshot.tables).groupby("name", sort=False)
        outlines = {name: shapely.union_all(part["geometry"].to_numpy()) for name, part in parts}
        places = np.zeros(len(outlines), np.int64)
        if outlines and self.has_places:
            places = self.grouping(DISTRICTS).frame["places"].to_numpy()[:-1]
        table = pd.DataFrame({"name": pd.Series(list(outlines), dtype="str"), "places": places})
        return GeoDataFrame(table, geometry=list(outlines.values()), crs=4326)

    @from_one_state
    def people_by_district(
        self, start: Moment | None = None, end: Moment | None = None, *, where: Filter = EVERYONE
    ) -> pd.DataFrame:
        """Count the distinct people in each district that the workspace keeps.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A row for each district that holds a place, with `name`, `places` and `people`, which
            is missing if they are too few. For counters, `people` is the sum of the counts, and
            `coverage` is the share of the district's counters and time that has data.

        Example:
            >>> city.people_by_district("2015-10-03 16:00", "2015-10-03 18:00")
        """
        window, groups = self.window(start, end, where=where), self.grouping(DISTRICTS)
        table = groups.frame[["name", "places"]]
        if self.has_log:
            table = table.assign(people=window.people_in(groups))
        else:
            stats = window.stats()
            district = groups.of_place[window.places.labels.get_indexer(stats["ap"])]
            count, covered = (
                np.bincount(district, stats[name].fillna(0), len(table))
                for name in ("count", "coverage")
            )
            table = table.assign(
                people=np.where(covered > 0, count.round(), np.nan),
                coverage=ratio(covered, table["places"].to_numpy()).round(6),
            )
        # The last group holds the places that are in no district.
        table = table[:-1].query("places > 0").astype({"people": "Int64"}).reset_index(drop=True)
        withheld = int(table["people"].isna().sum()) if self.has_log else 0
        table.attrs[WITHHELD] = self.privacy.admitted(withheld)
        return table

    @from_one_state
    def journeys(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str | Areas | Grouping = "ap",
        where: Filter = EVERYONE,
    ) -> pd.DataFrame:
        """Count the journeys from each place, zone or district to each one, itself included.

        A journey is a trip, or a user's moves in a row up to a stay of 10 minutes. It belongs to
        the window in which it ends.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap", "zone", "districts" for those that the workspace keeps, polygons as `areas`
                takes them, or a result of `grouping`. Polygons are known by their names, and
                places in none of them are "(outside)".
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A row for each pair, most journeys first, with `origin`, `destination`, `journeys` and
            distinct `people`. The pairs with too few people are summed in a last row, from and to
            "(other)", if they are enough together.

        Example:
            >>> city.journeys("2015-10-03", "2015-10-04", by="districts")
        """
        snapshot = self._log(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        user, origin, destination = find_journeys(snapshot, spans, where)
        privacy = self.privacy.about("journeys", list(spans), where.who)
        grouping = by if isinstance(by, Grouping) else self.grouping(by)
        if len(grouping.of_place) != len(self.places()):
            raise UrmoveError("That grouping is of other places. Make it again with `grouping`.")
        return grouping.between(
            origin, destination, Users.of(user), privacy, "journeys", pools=True
        )

    @from_one_state
    def grouping(self, by: str | Areas = "zone", *, radius_m: float | None = None) -> Grouping:
        """Take the places together, as `journeys` and a flow map do.

        Args:
            by: "ap", "zone", "districts", or polygons as `areas` takes them.
            radius_m: Make clusters of the access points within about this distance instead.

        Returns:
            A `Grouping`. Its `frame` has each group's id as `ap`, with `name`, `lat`, `lon` and its
            number of `places`, and `of_place` has each access point's row in that.

        Example:
            >>> city.window().flows_between(city.grouping(radius_m=200))
        """
        snapshot, aps = self._data(), self.places()
        if radius_m is not None:
            return clustered(aps, radius_m)
        if isinstance(by, str) and by in LEVELS:
            return as_level(aps, self.places(by), snapshot.place_of_ap(by))
        if isinstance(by, str) and by == DISTRICTS:  # They are a fixed set, so any scope has them.
            if not self.has_districts:
                raise UrmoveError(
                    "This workspace has no districts. Its owner can load a file of them."
                )
            kept: Grouping = snapshot.facts.get(
                DISTRICTS, lambda: by_districts(aps, read_districts(snapshot.tables))
            )
            return kept
        self.scope.check_areas()

        return by_districts(aps, read_areas(by))
