"""The questions about the next quarter of an hour."""

from urmove.common.clock import Moment, instant_us
from urmove.common.progress import OnProgress
from urmove.common.tasks import THREADS, on_cluster, on_this_machine
from urmove.errors import UrmoveError
from urmove.forecast.backtest import Backtest, Models, choose_models, choose_moments, run_backtest
from urmove.forecast.models import DEFAULT_MODEL, MODELS, find_model
from urmove.forecast.result import Forecast
from urmove.store.snapshot import Snapshot
from urmove.workspace.folder import WorkspaceFolder, from_one_state


class ForecastQuestions(WorkspaceFolder):
    @from_one_state
    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        """Forecast where people will be 1 to 15 minutes after a moment.

        Args:
            at: When the forecast is made.
            model: "habits" (the default); "markov", the chain of the paper's section 4.2; "stay",
                in which nobody moves; or "hindsight", which replays what then happened.
            by: "ap" for access points, or "zone" for zones.

        Returns:
            A `Forecast`. Its `from_ap`, `for_user` and `crowd` give a row for each minute ahead.

        Example:
            >>> city.forecast("2015-10-03 16:00").from_ap("a406")
        """
        snapshot = self._wifi_log()
        name = model or DEFAULT_MODEL
        made = find_model(name)(snapshot, by, instant_us(at, snapshot.zone))
        return Forecast(made, name, self.privacy)

    @from_one_state
    def backtest(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        models: Models | None = None,
        every_minutes: int | None = None,
        scheduler: str | None = None,
        progress: OnProgress | None = None,
    ) -> Backtest:
        """Make forecasts at past moments, and score them against what then happened.

        Args:
            start: When the forecasts begin; by default, 24 hours before the end.
            end: When they end; by default, 15 minutes before the log's last arrival.
            by: "ap" for access points, or "zone" for zones.
            models: Names of models, and functions of your own (see `urmove.Known`), as a list or as
                a dict by name. By default, all but "hindsight". "stay" is always scored.
            every_minutes: The time between forecasts. By default it is one minute, unless that
                gives more than about 700 forecasts, 30,000 arrivals or 1.5 million crowd figures.
            scheduler: The address of a Dask cluster to run on.
            progress: Called with a stage and the share done.

        Returns:
            A `Backtest`, with `verdict()`, `summary()` and the tables `scores`, `calibration` and
            `places`.

        Example:
            >>> city.backtest("2015-10-03 16:00", "2015-10-03 18:00", models=["markov"]).summary()
        """
        snapshot = self._wifi_log()
        from_us, to_us = (None if t is None else instant_us(t, snapshot.zone) for t in (start, end))
        moments_us = choose_moments(snapshot, by, from_us, to_us, every_minutes)
        chosen = choose_models(models)
        # Someone's own model may not expect threads.
        threads = THREADS if set(chosen.values()) <= set(MODELS.values()) else 1
        with on_cluster(scheduler, self.path) if scheduler else on_this_machine(threads) as workers:
            return run_backtest(snapshot, by, moments_us, chosen, self.privacy, progress, workers)

    def _wifi_log(self) -> Snapshot:
        snapshot = self._data()
        if not snapshot.manifest.has_wifi:
            raise UrmoveError(
                "A forecast of the next minutes needs to know where people are now, which only a "
                "Wi-Fi log says."
            )
        return snapshot
