"""Movement between groups of places: journeys between districts, and flows between clusters."""

from typing import TYPE_CHECKING

import pandas as pd

from urmove.common.clock import Moment
from urmove.mobility.filters import EVERYONE, Filter
from urmove.mobility.grouping import Grouping, as_level, by_districts, clustered
from urmove.mobility.journeys import find_journeys
from urmove.privacy import Users
from urmove.store.places import LEVELS
from urmove.workspace.folder import WorkspaceFolder, from_one_state

if TYPE_CHECKING:
    from urmove.sources.areas import Areas


class MovementQuestions(WorkspaceFolder):
    @from_one_state
    def journeys(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: "str | Areas" = "ap",
        where: Filter = EVERYONE,
    ) -> pd.DataFrame:
        """Count the journeys from each place, zone or district to each one, itself included.

        A journey is a trip, or a user's moves in a row up to a stay of 10 minutes. It belongs to
        the
        window in which it ends.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap", "zone", or polygons as `areas` takes them, which are known by their names.
                Places in none of them are "(outside)".
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A row for each pair, most journeys first, with `origin`, `destination`, `journeys` and
            distinct `people`. The pairs with too few people are summed in a last row, from and to
            "(other)", if they are enough together.

        Example:
            >>> city.journeys("2015-10-03", "2015-10-04", by="districts.geojson")
        """
        snapshot = self._log(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        user, origin, destination = find_journeys(snapshot, spans, where)
        privacy = self.privacy.about("journeys", list(spans), where.who)
        grouping = self.grouping(by)
        return grouping.between(
            origin, destination, Users.of(user), privacy, "journeys", pools=True
        )

    @from_one_state
    def grouping(self, by: "str | Areas" = "zone", *, radius_m: float | None = None) -> Grouping:
        """Take the places together, as `journeys` and a flow map do.

        Args:
            by: "ap", "zone", or polygons as `areas` takes them.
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
        self.scope.check_areas()
        from urmove.sources.areas import read_areas

        return by_districts(aps, read_areas(by))
