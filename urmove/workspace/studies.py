"""A planner's questions: what changed, what was unusual, and who uses an area."""

import shapely
lazy from geopandas import GeoDataFrame

from urmove.common.clock import Moment
from urmove.errors import UrmoveError
from urmove.mobility.area import AreaUse, summary_table
from urmove.mobility.filters import EVERYONE, Filter
from urmove.mobility.shapes import located
from urmove.privacy import WITHHELD
from urmove.trends.comparison import Comparison
from urmove.trends.unusual import find_unusual
from urmove.workspace.folder import credits_of, from_one_state
from urmove.workspace.windows import WindowQuestions
lazy from urmove.sources.areas import Areas, read_areas


class StudyQuestions(WindowQuestions):
    @from_one_state
    def compare(
        self,
        before: tuple[Moment | None, Moment | None],
        after: tuple[Moment | None, Moment | None],
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
        fanned: bool = False,
    ) -> Comparison:
        """Measure what changed from one period to another, per day.

        The periods are whole days, or are equally long and at most a day.

        Args:
            before: The first period, as (start, end).
            after: The second period, as (start, end).
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.
            fanned: Draw places that share a position slightly apart.

        Returns:
            A `Comparison` with the GeoDataFrames `places` (the series' count per day), `flows` and
            `streets` (moves per day). Each has `status`, `before`, `after`, `change`,
            `change_percent`, the change's 95% interval `low` to `high`, and `beyond_chance`, with
            the largest change first. `left_out` names the days that a place's mean does not use.

        Example:
            >>> city.compare(("2015-10-01", "2015-10-02"), ("2015-10-02", "2015-10-03")).places
        """
        if not all(
            isinstance(period, tuple | list) and len(period) == 2 for period in (before, after)
        ):
            raise UrmoveError(
                "Give each period as (start, end), like ('2015-10-03', '2015-10-05')."
            )
        periods = (
            self._limits_us(*before, whole_days=True),
            self._limits_us(*after, whole_days=True),
        )
        snapshot, shapes = self._data(where), self.shapes(by, fanned=fanned)
        return Comparison(
            snapshot, self._series(by, None), by, periods, where, shapes, credits_of(self)
        )

    @from_one_state
    def unusual(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Find the places and hours that differ most from the same hour on similar days.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A point for each place and hour, most unusual first, with `ap`, `name`, `zone`, `lat`,
            `lon`, `hour`, `people`, `usual`, `score`, `usual_days` and `holiday`. Chance alone
            gives scores of about ±1.

        Example:
            >>> city.unusual("2015-10-03", "2015-10-04").head()
        """
        snapshot = self._data(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        table = find_unusual(snapshot, self._series(by, None), by, spans, where)
        return located(table, self.shapes(by).points(table["ap"]))

    @from_one_state
    def area(
        self,
        outline: Areas,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> AreaUse:
        """Describe who uses an area and how, taking the access points in it as one place.

        Args:
            outline: A shapely polygon, a GeoDataFrame or a map file. Several polygons are united.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" or "zone", for the places that people come from and go to.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            An `AreaUse`. It has `aps`, the ids inside; `people`; `portrait`, their age, gender and
            language; `stays` (passing, short, long); `visitors` (new, returning); `week`, the mean
            people by weekday and hour; and `arrivals` and `departures`, with `ap`, `name`, `moves`
            and `people`.

        Example:
            >>> city.area("districts.geojson", "2015-10-03", "2015-10-04").visitors
        """

        whole = shapely.union_all(read_areas(outline)["geometry"].to_numpy())
        use = self._area_use(whole, start, end, by, where)
        if not use.aps:
            raise UrmoveError(
                f"No {self.words.place} lies inside that area, so nothing is known of it."
            )
        return use

    @from_one_state
    def areas(
        self,
        outlines: Areas,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Count the people and the stays in each of several areas.

        Args:
            outlines: A GeoDataFrame or a map file of polygons.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A row for each polygon, with `name`, `access_points`, `people`, `new`, `returning`,
            `passing_stays`, `short_stays` and `long_stays`.

        Example:
            >>> city.areas("districts.geojson", "2015-10-03", "2015-10-04")
        """

        named = read_areas(outlines)
        uses = (self._area_use(shape, start, end, "ap", where) for shape in named["geometry"])
        table = named[["name"]].join(summary_table(uses))
        table.attrs[WITHHELD] = self.privacy.admitted(
            int((table["people"].isna() & (table["access_points"] > 0)).sum())
        )
        return located(table, named["geometry"].to_numpy())

    def _area_use(
        self,
        shape: shapely.Geometry,
        start: Moment | None,
        end: Moment | None,
        by: str,
        where: Filter,
    ) -> AreaUse:
        self.scope.check_areas()
        snapshot = self._log(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        return AreaUse(snapshot, by, shape, spans, where, self.privacy)
