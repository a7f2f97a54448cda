"""Each model's scores beside one first-order matrix from all earlier minutes."""

import argparse
import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import kth
from benchmarks.report import print_table
from urmove import Workspace
from urmove.common.clock import MINUTE_US
from urmove.demo import demo_workspace
from urmove.forecast.backtest import Backtest, choose_models
from urmove.forecast.chain import Chain, Evidence
from urmove.forecast.transitions import observe


class FirstOrder(Chain):
    def evidence(self) -> list[Evidence]:
        minutes = max((self.at_us - self.snapshot.manifest.totals.first_us) // MINUTE_US, 0)
        seen = observe(self.level, self.at_us - minutes * MINUTE_US, minutes, self.at_us)
        return [(seen, np.ones((1, minutes)))]


MODELS = {"first order": FirstOrder, **choose_models(None)}


def on_kth(folder: Path, every: int | None, by: str = "ap", slot: str = "1s") -> Backtest:
    log = kth.read_log()
    city = kth.workspace(folder, log.assign(start=log["start"].dt.floor(slot)))
    return city.backtest(*kth.SCORED, by=by, models=MODELS, every_minutes=every or 1)


def after_one_hour(folder: Path, every: int | None) -> Backtest:
    """The log begins at 13:00, and the quarter of an hour from 14:00 is scored."""
    log = kth.read_log()
    city = kth.workspace(folder, log[log["start"] >= "2014-01-02 13:00"])
    span = "2014-01-02 14:00", "2014-01-02 14:15"
    return city.backtest(*span, models=MODELS, every_minutes=every or 1)


def on_demo(_folder: Path, every: int | None) -> Backtest:
    """Its last day."""
    city = Workspace(demo_workspace())
    start = (city.period[1] - timedelta(hours=12)).replace(hour=0, minute=0, second=0)
    return city.backtest(start, start + timedelta(days=1), models=MODELS, every_minutes=every)


ROWS: dict[str, Callable[[Path, int | None], Backtest]] = {
    "kth": on_kth,
    "kth-zones": lambda folder, every: on_kth(folder, every, by="zone"),
    "kth-slots": lambda folder, every: on_kth(folder, every, slot="5min"),
    "kth-hour": after_one_hour,
    "demo": on_demo,
}
# The heading and the format of each column of the summary.
COLUMNS = {
    "cases": ("cases", ",.0f"),
    "brier": ("Brier", ".3f"),
    "ratio": ("÷ first order", ".3f"),
    "from_ap_brier": ("from_ap", ".3f"),
    "top_1": ("top 1", ".1%"),
    "top_3": ("top 3", ".1%"),
    "movers_top_1": ("movers", ".1%"),
    "crowd_error": ("crowd error", ".3f"),
    "interval_holds": ("interval holds", ".0%"),
}


def main(names: list[str], every: int | None) -> None:
    rows = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            summary = ROWS[name](Path(folder), every).summary()
        summary["ratio"] = summary["brier"] / summary["brier"]["first order"]
        for model, scores in summary.iterrows():
            cells = [
                "" if pd.isna(scores[c]) else f"{scores[c]:{f}}" for c, (_, f) in COLUMNS.items()
            ]
            rows.append([name, model, *cells])
    header = ["log", "model", *(heading for heading, _ in COLUMNS.values())]
    print_table("People at minutes 1, 5, 10 and 15, and the crowd at 15", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--every", type=int, help="minutes between forecasts, for a quicker run")
    arguments = parser.parse_args()
    main(arguments.only, arguments.every)
