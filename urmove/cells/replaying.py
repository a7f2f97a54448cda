"""A log played through the predictors, and all that can be said of the result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from urmove.cells import evaluation
from urmove.cells.bases import find_locations, name_among
from urmove.cells.composite import Route
from urmove.cells.custom_model import OwnPredictor
from urmove.cells.evaluation import OUTCOMES, THRESHOLD
from urmove.cells.log import NO_SERVICE, CellLog
from urmove.cells.models import DEFAULT_MODEL, MODELS, predictor
from urmove.cells.predicting import HISTORY_CELLS, Prediction, Predictor, ranked
from urmove.cells.results import Matched, Results, Run
from urmove.cells.routes import Routes
from urmove.cells.trips import Trip, find_trips
from urmove.errors import Notice, Setting, UrmoveError


class Replay:
    """A cell log played through the predictors, after Laasonen (2005). See docs/cells.md.

    The paper is "Route Prediction from Cellular Data". A step is one cell on a trip between two
    bases. Each model is run once, when it is first asked for.

    Args:
        log: A log from `read_log`, or from `Workspace.cell_logs`.
        history_cells: How many recent cells are matched against routes.
        models: Predictors of your own, by name: each a class or a function that makes an empty
            `Predictor`. The attribute `models` lists these names after the built-in ones.

    Example:
        >>> replay = urmove.cells.Replay(urmove.cells.read_log("cells.csv", bases="bases.csv"))
    """

    def __init__(
        self,
        log: CellLog,
        *,
        history_cells: int = HISTORY_CELLS,
        models: Mapping[str, Callable[[], Predictor]] | None = None,
    ) -> None:
        predictor("f2", history_cells=history_cells)  # refuses a bad length now
        self.log = log
        self.history_cells = history_cells
        self._makers = dict(models or {})
        if taken := self._makers.keys() & set(MODELS):
            raise UrmoveError(
                f"{taken.pop()!r} is the name of a model of urmove's. Choose another."
            )
        self.models = (*MODELS, *self._makers)
        self._locations = find_locations(log)
        self._begun = find_trips(self._locations.stops)
        self._trips = [trip for trip in self._begun if trip.destination != NO_SERVICE]
        self.results = Results()

    @property
    def notes(self) -> list[str]:
        """Sentences that say where the bases came from and, if nothing is scored, why."""
        notes = []
        if self.log.bases is None and self._locations.bases:
            notes.append(
                "Clusters, bases and routes are learnt as the replay goes, "
                "so each prediction uses only what came before it."
            )
        if not self._locations.bases:
            notes.append(
                Notice(
                    "The log is too short to have a base: bases are chosen at midnight, from the "
                    "time spent before it. Give a longer log",
                    ", or list them with {}.",
                    Setting("bases"),
                )
            )
        elif self.steps.empty:
            notes.append("The log has no trip with a cell between two bases: nothing to predict.")
        return notes

    @property
    def clusters(self) -> dict[str, tuple[str, ...]]:
        """The cells of each cluster at the end of the log, under the id of the first of them."""
        return self._locations.clusters

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each cell: `cell`, `location`, `is_base`, `entries`, `time_s`, `lat`, `lon`."""
        log = self.log
        location = {cell: first for first, cells in self.clusters.items() for cell in cells}
        locations = [location.get(cell, cell) for cell in log.cells]
        stays = {"cell": log.cells, "location": locations, "stay_s": log.stays_s}
        grouped = pd.DataFrame(stays).groupby(["cell", "location"], as_index=False, sort=False)
        table = grouped.agg(entries=("stay_s", "size"), time_s=("stay_s", "sum"))
        table = table[table["cell"] != NO_SERVICE].reset_index(drop=True)
        table.insert(2, "is_base", table["location"].isin(self._locations.bases))
        table[["lat", "lon"]] = [log.positions.get(cell, (np.nan,) * 2) for cell in table["cell"]]
        return table

    @cached_property
    def bases(self) -> pd.DataFrame:
        """A row for each base at the end of the log, with the most time spent first.

        The columns are `base`, `name`, `cells`, `time_s`, `share`, `arrivals`, `lat` and `lon`.
        """
        cells = self.cells[self.cells["is_base"]].rename(columns={"location": "base"})
        table = cells.groupby("base", as_index=False).agg(
            time_s=("time_s", "sum"), lat=("lat", "mean"), lon=("lon", "mean")
        )
        ids = table["base"]
        reached = [self._locations.base_at(trip.destination, len(self.log)) for trip in self._trips]
        arrivals = pd.Series(reached).value_counts()
        members = [self.clusters.get(base, (base,)) for base in ids]
        names = [name_among(own, self.log.base_names) or own[0] for own in members]
        table.insert(1, "name", names)
        table.insert(2, "cells", members)
        table.insert(4, "share", table["time_s"] / self.cells["time_s"].sum())
        table.insert(5, "arrivals", arrivals.reindex(ids, fill_value=0).to_numpy())
        return table.sort_values("time_s", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def trips(self) -> pd.DataFrame:
        """A row for each completed trip, indexed by `trip`.

        The columns are `origin`, `destination`, `familiar`, `start`, `end`, `first_row`,
        `last_row`, `first_step` and `steps`. `last_row` is the log's row of the arrival. The trip
        has `steps` rows in the table of steps, from `first_step` on.
        """
        table = pd.DataFrame(self._trips, columns=Trip._fields).astype({"familiar": bool})
        first, arrival = (table.pop(name).to_numpy(dtype=int) for name in ("first", "arrival"))
        return table.rename_axis("trip").assign(
            start=self.log.times[first],
            end=self.log.times[arrival],
            first_row=self.log.rows[first],
            last_row=self.log.rows[arrival],
            first_step=np.cumsum(arrival - first) - (arrival - first),
            steps=arrival - first,
        )

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row for each step: `trip`, `row`, `time`, `cell`, `origin`, `actual`, `familiar`."""
        changes = np.array(
            [i for trip in self._trips for i in range(trip.first, trip.arrival)], int
        )
        trips = self.trips.loc[self.trips.index.repeat(self.trips["steps"])].reset_index()
        return pd.DataFrame(
            {
                "trip": trips["trip"],
                "row": self.log.rows[changes],
                "time": self.log.times[changes],
                "cell": [self.log.cells[index] for index in changes],
                "origin": trips["origin"],
                "actual": trips["destination"],
                "familiar": trips["familiar"],
            }
        )

    @property
    def matches(self) -> list[Matched]:
        """For each step, the recent cells and the route that the model "routes" matched to them."""
        self._run("routes")
        return self.results.matches

    @property
    def routes(self) -> list[Route]:
        """The composite routes at the end of the log, most travelled first."""
        self._run("routes")
        return sorted(self.results.routes, key=lambda route: -route.trips)

    def probabilities(self, model: str = DEFAULT_MODEL) -> list[Prediction]:
        """Give a model's whole prediction at each step.

        Args:
            model: One of `models`.

        Returns:
            For each step, {base: probability}, likeliest first.

        Example:
            >>> replay.probabilities("blend")[-1]
        """
        return self._run(model).predictions

    def memory(self, model: str = DEFAULT_MODEL) -> int:
        """Measure how much a model has stored by the end of the log.

        Args:
            model: One of `models`.

        Returns:
            The count of its ids and numbers.

        Example:
            >>> replay.memory("routes")
        """
        return self._run(model).memory

    def predictions(self, model: str = DEFAULT_MODEL) -> pd.DataFrame:
        """Give a model's first choice at each step.

        Args:
            model: One of `models`.

        Returns:
            The table `steps`, with the base `predicted`, its `probability`, and whether it `hit`.

        Example:
            >>> replay.predictions("routes")["hit"].mean()
        """
        firsts = [next(iter(each.items()), (None, np.nan)) for each in self.probabilities(model)]
        table = self.steps.join(pd.DataFrame(firsts, columns=["predicted", "probability"]))
        return table.assign(hit=table["predicted"] == table["actual"])

    def outcomes(self, model: str = DEFAULT_MODEL, threshold: float = THRESHOLD) -> list[str]:
        """Judge each of a model's predictions as one of Laasonen's four outcomes.

        Fork points are judged by the routes of the model "routes", whichever model is scored.

        Args:
            model: One of `models`.
            threshold: The probability above which a choice is confident.

        Returns:
            For each step: "correct", "low correct", "low fail" or "fail".

        Example:
            >>> replay.outcomes("routes").count("correct")
        """
        return [evaluation.outcome(*case, threshold) for case in self._cases(model)]

    def evaluate(
        self, models: Iterable[str] | None = None, threshold: float = THRESHOLD
    ) -> pd.DataFrame:
        """Score the models over the whole log.

        Args:
            models: The names of those to score; by default, all.
            threshold: The probability above which a choice is confident.

        Returns:
            A row for each `model`. `cells` counts the steps, `accuracy` is the share at which the
            first choice was right, and `low` and `high` bound its 95% interval. The same four
            follow for familiar trips, as `familiar_cells` and so on. Then come the outcomes' shares
            (`correct`, `low_correct`, `low_fail`, `fail`) and `memory`.

        Example:
            >>> replay.evaluate(["routes", "blend"], threshold=0.5)
        """
        rows = []
        for model in self._chosen(models):
            steps = self.predictions(model)
            outcomes = pd.Series(self.outcomes(model, threshold))
            row: dict[str, object] = {"model": model}
            for prefix, part in [("", steps), ("familiar_", steps[steps["familiar"]])]:
                names = [prefix + name for name in ("cells", "accuracy", "low", "high")]
                row |= zip(names, [len(part), *evaluation.accuracy(part)], strict=True)
            row |= {name.replace(" ", "_"): (outcomes == name).mean() for name in OUTCOMES}
            rows.append(row | {"memory": self.memory(model)})
        return pd.DataFrame(rows)

    def by_week(self, models: Iterable[str] | None = None) -> pd.DataFrame:
        """Score the models week by week, to show how they learn.

        Args:
            models: The names of those to score; by default, all.

        Returns:
            A row for each `model` and `week` (its Monday), with `cells`, `accuracy`,
            `familiar_cells` and `familiar_accuracy`.

        Example:
            >>> replay.by_week(["blend"])
        """
        weeks = {m: evaluation.by_week(self.predictions(m)) for m in self._chosen(models)}
        return pd.concat(weeks, names=["model"]).reset_index("model").reset_index(drop=True)

    def _chosen(self, models: Iterable[str] | None) -> Iterable[str]:
        return [models] if isinstance(models, str) else models or self.models

    def _cases(self, model: str) -> Iterator[tuple[Prediction, str, frozenset[str]]]:
        onward = (matched.onward for matched in self.matches)
        return zip(self.probabilities(model), self.steps["actual"].tolist(), onward, strict=True)

    def _run(self, model: str) -> Run:
        if model not in self.models:
            raise UrmoveError(f"{model!r} is not a model. The models are {', '.join(self.models)}.")
        runs = self.results.runs
        if model not in runs:
            runs[model] = self._run_routes() if model == "routes" else self._run_other(model)
        return runs[model]

    def _run_other(self, model: str) -> Run:
        made: Predictor
        if model in self._makers:
            bases = {*self._locations.bases, *self._locations.absorbed}
            made = OwnPredictor(model, self._makers[model], bases)
        else:
            made = predictor(model, history_cells=self.history_cells)
        predictions = [self._as_known(said, change) for said, change, _ in self._play(made)]
        return Run(predictions, made.memory())

    def _run_routes(self) -> Run:
        model = Routes(self.history_cells)
        predictions = []
        matches = []
        for said, change, next_cell in self._play(model):
            best = model.matches.get(next(iter(ranked(said)), ""), (None, 0.0))
            onward = frozenset(
                self._locations.base_at(base, change)
                for base, match in model.matches.items()
                if next_cell in match.route.positions
            )
            matches.append(Matched(model.history, best[0], best[1], onward))
            predictions.append(self._as_known(said, change))
        self.results.matches, self.results.routes = matches, model.book.routes
        return Run(predictions, model.memory())

    def _as_known(self, said: Mapping[str, float], change: int) -> Prediction:
        """Rank a prediction, once each former base's chance has gone to the base that it joined."""
        if self._locations.absorbed.keys().isdisjoint(said):
            return ranked(said)
        chances: dict[str, float] = defaultdict(float)
        for base, chance in said.items():
            chances[self._locations.base_at(base, change)] += chance
        return ranked(chances)

    def _play(self, model: Predictor) -> Iterator[tuple[Mapping[str, float], int, str]]:
        """What the model says at each step, with the log's change and the cell that came next."""
        cells = self.log.cells
        times = self.log.times.to_pydatetime()
        for trip in self._begun:
            model.leave(trip.origin, times[trip.first])
            if trip.destination == NO_SERVICE:  # unscored, but on a phone the model would see it
                for index in range(trip.first, trip.arrival):
                    model.enter(cells[index], times[index])
                continue
            for index in range(trip.first, trip.arrival):
                next_cell = cells[index + 1] if index + 1 < trip.arrival else trip.destination
                yield model.enter(cells[index], times[index]), index, next_cell
            model.arrive(trip.destination, times[trip.arrival])
