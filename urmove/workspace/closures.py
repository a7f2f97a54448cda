"""What would happen if a street were shut."""

from urmove.common.clock import Moment
from urmove.errors import UrmoveError
from urmove.mobility.closure import NEEDS_STREETS, Closure, close_streets
from urmove.mobility.filters import EVERYONE, Filter
from urmove.workspace.folder import from_one_state
from urmove.workspace.windows import WindowQuestions
lazy from urmove.sources.areas import Areas, read_shape


class ClosureQuestions(WindowQuestions):
    @from_one_state
    def closure(
        self,
        shape: Areas,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Closure:
        """Shut each street that touches a shape, and find where the flows would go.

        It assumes that people make the same journeys, each by the shortest walk. It rests on the
        flows that `flows` shows, and needs a street extract.

        Args:
            shape: A shapely point, line or polygon in longitude and latitude, a GeoDataFrame, or
                the path of a GeoJSON file, a GeoPackage or a shapefile. A point reaches 2 m.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A `Closure`. Its `streets` have the moves `before` and `after`, its `flows` have
            `moves`, `status`, `before_m` and `after_m`, and `cut_off` lists places. It also has
            `mean_detour_m`, `longest_detour_m`, `rerouted_moves` and `cut_off_moves`.

        Example:
            >>> city.closure("works.geojson", "2015-10-03", "2015-10-04").mean_detour_m
        """

        snapshot = self._log(where)
        if not (streets := self.streets):
            raise UrmoveError(f"{NEEDS_STREETS} Import one from OpenStreetMap.")
        flows = self.window(start, end, by=by, where=where).flows()
        return close_streets(read_shape(shape), flows, snapshot.level(by), streets)
