"""What each section of a report shows, ready for report.html."""

from dataclasses import replace
from datetime import timedelta
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.clock import Moment
from urmove.common.geometry import grow
from urmove.mobility.clustered_flows import ClusteredFlows, opening_radius_m
from urmove.mobility.filters import Filter
from urmove.mobility.stats import GENDER_LABELS, Portrait
from urmove.output import changes, phrases
from urmove.output.changes import Changes
from urmove.output.colours import FLOW, GREY, Scale, duration_scale, people_scale
from urmove.output.report.course import course_of
from urmove.output.report.route_maps import RouteMaps
from urmove.output.report.svg_map import Dot, Stroke, SvgMap
from urmove.output.unusual_hours import can_tell_usual, most_unusual, on_holiday
from urmove.privacy import WITHHELD
from urmove.trends.unusual import NOTABLE_SCORE
from urmove.workspace import Workspace
lazy from urmove.sources.areas import Areas

Section = dict[str, Any]

_ROWS = 10
_ROUTES = 5


class Sections:
    def __init__(
        self, city: Workspace, start: Moment | None, end: Moment | None, by: str, where: Filter
    ) -> None:
        self._city = city
        self._limits = (start, end)
        self._by = by
        self._where = where
        self._window = city.window(start, end, by=by, where=where)
        self._stats = self._window.stats()
        self._places = self._window.places
        self._shapes = city.shapes(by, fanned=True)
        self.noun = self._places.noun
        self.everyone = self._window.portrait() if city.has_log else None
        self.people = self.everyone.people if self.everyone else self._window.people()
        self.few = city.privacy.few_of(city.words.people)
        self.period = self._describe(start, end)
        self.filters = [*phrases.hours_kept(where), *phrases.people_kept(where)]
        box = self._places.busy_bounds(self._stats)
        self.sheet = box and SvgMap(box, city.streets)

    def places(self) -> Section:
        stats = self._stats.sort_values("people", ascending=False, kind="stable")
        people = stats["people"].to_numpy(float, na_value=np.nan)
        city = self._city
        density = people_scale(city.words.people.capitalize(), people, city.min_people)
        section = {
            "density": self._dot_map(stats, density, density.classes(people), people),
            "rows": stats[~stats["suppressed"]].head(_ROWS).to_dict("records"),
            "in_use": len(stats),
            "withheld": self._stats.attrs[WITHHELD],
        }
        if not city.has_wifi:
            return section
        mean_s = stats["mean_duration_s"].to_numpy()
        duration = duration_scale(mean_s)
        return section | {
            "duration": self._dot_map(stats, duration, duration.classes(mean_s / 60), people),
            "timeout_note": phrases.timeout_note(stats, city.manifest.timeout_s),
        }

    def routes(self) -> Section:
        flows = self._window.flows()
        routes = self._window.top_routes(_ROUTES)
        lines = self._shapes.routes(routes["route"])
        # With no streets to follow, a straight line for each flow would make a mesh.
        radius_m, clustered = (0, None) if self._city.streets else self._clustered_flows()
        load = clustered or self._shapes.street_load(flows)
        maps = RouteMaps(self._places, routes["route"], lines, load)
        beyond = ~self._in_sight(lines)
        if elsewhere := maps.sheet_around(beyond, self._city.streets):
            beyond &= ~elsewhere.meets(lines)
        rows = [
            (colour, " › ".join(map(self._places.name_of, row.route)), row.score, row.people, far)
            for colour, row, far in zip(maps.colours, routes.itertuples(), beyond, strict=True)
        ]
        return {
            "map": self.sheet and maps.draw(self.sheet),
            "elsewhere": elsewhere and (elsewhere, maps.draw(elsewhere)),
            "rows": rows,
            "left_out": phrases.left_out(flows, self._city.privacy, self._city.words),
            "clusters": clustered
            and {
                "radius": phrases.distance(radius_m),
                "share": phrases.percent(clustered.shown_share),
            },
        }

    def _clustered_flows(self) -> tuple[int, ClusteredFlows]:
        city = self._city
        window = self._window if self._by == "ap" else city.window(*self._limits, where=self._where)

        @cache
        def flows_at(radius_m: int) -> ClusteredFlows:
            groups = city.grouping(radius_m=radius_m)
            return ClusteredFlows(groups, window.flows_between(groups))

        radius_m = opening_radius_m(flows_at, self._places.busy_bounds(self._stats))
        return radius_m, flows_at(radius_m)

    def course(self) -> Section | None:
        return course_of(self._city, self._window, *self._city.limits(*self._limits))

    def who(self, portrait: Portrait | None = None) -> dict[str, pd.DataFrame]:
        portrait = portrait or self.everyone
        stated = self._city.profiles
        if portrait is None or portrait.stats is None or not portrait.people > 0:
            return {}
        groups = {
            "gender": phrases.groups(portrait.genders).rename(GENDER_LABELS),
            "age": phrases.groups(portrait.decades).rename({"unknown": "Not stated"}),
            "language": phrases.languages(portrait.languages)[:_ROWS].rename(phrases.language_name),
        }
        return {
            name.capitalize(): of[of["count"] != 0] for name, of in groups.items() if name in stated
        }

    def unusual(self) -> list[dict[str, Any]]:
        first, last = self._city.period
        # With so few days, each would only be the mirror image of the others.
        if (last - first).days < 3 or not can_tell_usual(self._city):
            return []
        table = most_unusual(self._city, *self._limits, self._by, self._where)
        notable = table[table["score"].abs() >= NOTABLE_SCORE].drop_duplicates("ap").head(_ROWS)
        when = [
            f"{phrases.day(hour)}, {hour:%H:%M}{on_holiday(holiday)}"
            for hour, holiday in zip(notable["hour"], notable["holiday"], strict=True)
        ]
        return list(notable.assign(when=when).to_dict("records"))

    def changes(self, before: tuple[Moment | None, Moment | None]) -> Section:
        city = self._city
        comparison = city.compare(before, self._limits, by=self._by, where=self._where, fanned=True)
        places = changes.of_people(comparison, city)
        numbered = min(_ROWS, int(places.is_beyond_chance.sum()))
        scale = replace(places.scale, colours=places.palette)
        dots = self._dot_map(places.table, scale, places.step, places.share, numbered)
        return {
            "before": self._describe(*before),
            "places": dots | {"scale": places.scale},
            "streets": city.has_log and self._street_changes(changes.of_streets(comparison, city)),
            # Two sums over counters may be of different counters, so only a log's are compared.
            "people_before": city.has_log
            and city.window(*before, by=self._by, where=self._where).people(),
            "place_rows": places.largest(_ROWS),
            "tally": places.tally(),
            "left_out": changes.days_left_out(comparison.left_out),
            "note": changes.INTERVAL_NOTE,
        }

    def _street_changes(self, streets: Changes) -> Section:
        colours = [GREY if step < 0 else streets.palette[step] for step in streets.step]
        in_sight = self._in_sight(streets.table["geometry"])
        share = (
            streets.share / streets.share[in_sight].max(initial=1e-9) * streets.share.max(initial=0)
        )
        lines = streets.table["geometry"].to_numpy()
        strokes = self.sheet.strokes(lines, colours, 9 * share.clip(max=1)) if self.sheet else []
        return {
            "strokes": strokes[::-1],
            "scale": streets.scale,
            "beyond": np.flatnonzero(~in_sight).tolist(),
            "rows": streets.largest(_ROWS),
        }

    def area(self, outline: Areas) -> Section:
        use = self._city.area(outline, *self._limits, by=self._by, where=self._where)
        first, last = self._city.limits(*self._limits)
        margin = max(timedelta(days=14) - (last - first) / 2, timedelta())
        people = self._where.at_any_time()
        weeks = self._city.area(outline, first - margin, last + margin, where=people)
        sheet = SvgMap(grow(use.outline.bounds, 150), self._city.streets)
        lines = [
            Stroke(path, "#18202c", 2) for path in sheet.paths(np.array([use.outline.boundary]))
        ]
        aps = self._city.places()
        inside = sheet.project(aps.fanned_lon_lat[aps.labels.get_indexer(use.aps)])
        dots = [Dot(at, 4, FLOW, aps.name_of(ap)) for at, ap in zip(inside, use.aps, strict=True)]
        return {
            "use": use,
            "week": weeks.week,
            "sheet": sheet,
            "map": {"strokes": lines, "dots": dots},
            "who": self.who(use.portrait),
        }

    def _describe(self, start: Moment | None, end: Moment | None) -> str:
        return phrases.period(*self._city.limits(start, end))

    def _points(self, ids: pd.Series) -> Floats:
        lon_lat = self._places.fanned_lon_lat[self._places.labels.get_indexer(ids)]
        return self.sheet.project(lon_lat) if self.sheet else lon_lat

    def _in_sight(self, lines: Any) -> Flags:
        return (
            self.sheet.meets(np.array(lines, dtype=object))
            if self.sheet
            else np.ones(len(lines), bool)
        )

    def _dot_map(
        self, table: pd.DataFrame, scale: Scale, steps: Ints, sizes: Floats, numbered: int = _ROWS
    ) -> Section:
        """Draw a dot for each row. The table is largest first, and its top rows are numbered."""
        if not self.sheet:
            return {"beyond": []}
        largest = np.clip(190 / np.sqrt(max(len(table), 1)), 7, 24)
        radii = 2 + largest * np.sqrt(np.nan_to_num(sizes) / np.nanmax(sizes, initial=1e-9))
        points = self._points(table["ap"])
        rows = zip(points, radii, steps, table["name"], strict=True)
        dots = [
            Dot(point, round(radius, 1), scale.colours[step] if step >= 0 else None, name)._replace(
                badge=str(rank) if rank <= numbered and step >= 0 else ""
            )
            for rank, (point, radius, step, name) in enumerate(rows, 1)
            if self.sheet.holds(point)
        ]
        dots = [dot._replace(is_named=bool(dot.badge)) for dot in dots]
        beyond = [row for row, point in enumerate(points) if not self.sheet.holds(point)]
        return {"dots": dots, "scale": scale, "beyond": beyond}
