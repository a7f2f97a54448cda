"""`urmove feed` and `urmove recommend`."""

import math
import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from urmove.cli.options import (
    Column,
    DateOrder,
    Encoding,
    From,
    HeaderRow,
    IgnoreOffsets,
    Kind,
    LogTimezone,
    Output,
    chosen_columns,
)
from urmove.cli.output import notice, show
from urmove.common.progress import showing_progress
from urmove.errors import UrmoveError
lazy from urmove.pipeline import feeding
lazy from urmove.recommend import evaluation
lazy from urmove.recommend.learner import Settings
lazy from urmove.sources.logs import LogOptions
lazy from urmove.sources.ratings import read_ratings

app = typer.Typer()
recommend = typer.Typer(help="The recommender of services.", no_args_is_help=True)
app.add_typer(recommend, name="recommend")


@app.command()
def feed(
    logs: Annotated[list[Path], Argument(metavar="LOG...", help="As for `import`.")],
    to: Annotated[str, Option(metavar="URL", help="The server.")] = "http://127.0.0.1:8050",
    speed: Annotated[
        float, Option(min=0, help="Times the log's own pace; 0 is as fast as it goes.")
    ] = 1,
    start: From = None,
    kind: Kind = None,
    column: Column = None,
    header_row: HeaderRow = None,
    date_order: DateOrder = None,
    log_timezone: LogTimezone = None,
    ignore_offsets: IgnoreOffsets = False,
    encoding: Encoding = None,
) -> None:
    """Replay a log to a running server, with the token in URMOVE_TOKEN."""

    token = os.environ.get("URMOVE_TOKEN")
    if not token:
        raise UrmoveError("Set URMOVE_TOKEN to the token that the server was started with.")
    with showing_progress(quiet=False) as progress:
        sent, report = feeding.feed(
            logs,
            to,
            token,
            speed=speed if math.isfinite(speed) else 0,
            since=start,
            options=LogOptions(
                columns=chosen_columns(column),
                kind=kind,
                header_row=header_row,
                date_order=date_order,
                log_timezone=log_timezone,
                ignore_offsets=ignore_offsets,
                encoding=encoding,
            ),
            progress=progress,
        )
    left_out = [f"Left out: {line}" for line in report.rejections(can_list_all=False)]
    notice("\n".join([f"Sent {sent:,} rows.", *left_out, *report.warnings]))


@recommend.command()
def evaluate(
    contexts: Annotated[Path, Argument(help="An id and numbers on each row.")],
    rewards: Annotated[Path, Argument(help="A context, a service and a reward on each row.")],
    services: Annotated[
        Path | None, Option(metavar="FILE", help="An id, a name and a category on each row.")
    ] = None,
    shuffles: Annotated[int, Option(min=1, help="Passes to average over.")] = 10,
    alpha: Annotated[float | None, Option(help="The weight of exploring.")] = None,
    ridge: Annotated[float | None, Option(help="How slowly it learns.")] = None,
    penalty: Annotated[float | None, Option(help="On repeats.")] = None,
    output: Output = None,
) -> None:
    """Accuracy and diversity of LinUCB beside simpler policies, in one pass over the contexts."""

    given = {"alpha": alpha, "ridge": ridge, "penalty": penalty}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    ratings = read_ratings(contexts, rewards, services)
    size = "{:,} contexts, {} services, {} features.".format(
        *ratings.rewards.shape, ratings.features.shape[1]
    )
    notice("\n".join([size, *ratings.notes]))
    with showing_progress(quiet=False) as progress:
        table = evaluation.evaluate(ratings, settings, shuffles, progress)
    show(table, output)
