"""Arguments and help. The analytics load only once a command runs, so help is instant."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option
lazy import pandas as pd

import urmove
from urmove.cli import (
    cells,
    closure,
    districts,
    forget,
    imports,
    live,
    outlooks,
    questions,
    report,
    serve,
)
from urmove.cli.options import (
    By,
    Column,
    DateOrder,
    Encoding,
    Folder,
    From,
    HeaderRow,
    IgnoreOffsets,
    Kind,
    Level,
    LogTimezone,
    MinPeople,
    Only,
    Output,
    Published,
    Scheduler,
    To,
    chosen_columns,
    chosen_filter,
    opened,
)
from urmove.cli.output import check_destination, explain_timeout, notice, show, show_with_names
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.progress import showing_progress

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(serve.app)
app.add_typer(cells.app, name="cells")
app.add_typer(questions.app)
app.add_typer(report.app)
app.add_typer(districts.app)
app.add_typer(closure.app)
app.add_typer(outlooks.app)
app.add_typer(live.app)
app.add_typer(imports.app)
app.add_typer(forget.app)


class BacktestTable(StrEnum):
    scores = "scores"
    summary = "summary"
    calibration = "calibration"
    places = "places"


class DurationsTable(StrEnum):
    summary = "summary"
    distribution = "distribution"
    over_time = "over_time"
    by_hour = "by_hour"
    places = "places"


@app.callback(invoke_without_command=True)
def demo(context: typer.Context) -> None:
    """A map of how people move, from a Wi-Fi connection log. With no command: the demo city."""
    if context.invoked_subcommand is None:
        serve.serve()


@app.command("import")
def import_(
    workspace: Folder,
    logs: Annotated[
        list[Path] | None,
        Argument(metavar="LOG...", help="CSV, xlsx, JSON or Parquet, or folders."),
    ] = None,
    access_points: Annotated[
        Path | None, Option(metavar="FILE", help="A table of ap, lat, lon, or a map layer.")
    ] = None,
    osm: Annotated[
        str | None, Option(metavar="FILE", help="A .osm.pbf or .osm extract, or 'download'.")
    ] = None,
    services: Annotated[
        Path | None, Option(metavar="FILE", help="What to recommend: name, category, lat, lon.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="By default, that of the access points.")
    ] = None,
    timeout: Annotated[
        str | None, Option(metavar="15m", help="How long a row with no end lasts.")
    ] = None,
    bounce: Annotated[
        str | None, Option(metavar="60s", help="A flip back within this time is no move.")
    ] = None,
    holidays: Annotated[
        str | None, Option(metavar="NZ-AUK", help="Whose public holidays to mark, or 'none'.")
    ] = None,
    keep: Annotated[
        str | None,
        Option(metavar="90d", help="Forget older rows from now on, but keep their series."),
    ] = None,
    kind: Kind = None,
    column: Column = None,
    header_row: HeaderRow = None,
    date_order: DateOrder = None,
    log_timezone: LogTimezone = None,
    ignore_offsets: IgnoreOffsets = False,
    crs: Annotated[
        str | None, Option(metavar="EPSG:2154", help="For positions that are not in degrees.")
    ] = None,
    swap_positions: Annotated[
        bool, Option("--swap-positions", help="Take latitudes for longitudes, and the reverse.")
    ] = False,
    encoding: Encoding = None,
    force: Annotated[
        bool,
        Option("--force", help="In spite of many bad rows, or doubts about clock or positions."),
    ] = False,
    scheduler: Scheduler = None,
    rejected: Annotated[
        Path | None,
        Option(metavar="FILE", callback=check_destination, help="List every rejected row here."),
    ] = None,
) -> None:
    """Make a workspace from logs, or add to one."""
    city = urmove.import_logs(
        workspace,
        logs or (),
        access_points=access_points,
        osm=osm,
        services=services,
        timezone=timezone,
        timeout=timeout,
        bounce=bounce,
        holidays=holidays,
        keep=keep,
        kind=kind,
        columns=chosen_columns(column),
        header_row=header_row,
        date_order=date_order,
        log_timezone=log_timezone,
        ignore_offsets=ignore_offsets,
        crs=crs,
        swap_positions=swap_positions,
        force=force,
        encoding=encoding,
        scheduler=scheduler,
    )
    if rejected and city.import_report:
        show(city.import_report.rejected, rejected)
    notice(f"{'Next':<10}urmove serve {workspace}")


@app.command()
def info(workspace: Folder, published: Published = False) -> None:
    """Say what a workspace holds."""

    facts = {
        name: ", ".join(value) if isinstance(value, list) else str(value)
        for name, value in opened(workspace, DEFAULT_MIN_PEOPLE, published).info().items()
    }
    show(pd.DataFrame(facts.items(), columns=["fact", "value"]), None)


@app.command()
def stats(
    workspace: Folder,
    start: From = None,
    end: To = None,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """People, durations, age, gender and language at each access point."""
    city = opened(workspace, min_people, published)
    show(city.stats(start, end, by=by.value, where=chosen_filter(only)), output, city)


@app.command()
def flows(
    workspace: Folder,
    start: From = None,
    end: To = None,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Moves and people from each access point to each other one; as .graphml, the graph."""
    city = opened(workspace, min_people, published)
    where = chosen_filter(only)
    if output and output.suffix.lower() == ".graphml":
        show(city.graph(start, end, by=by.value, where=where), output, city)
    else:
        show_with_names(city.flows(start, end, by=by.value, where=where), output, city, by.value)


@app.command()
def routes(
    workspace: Folder,
    start: From = None,
    end: To = None,
    k: Annotated[int, Option("-k", help="How many routes.")] = 5,
    between: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="The likeliest routes from A to B instead."),
    ] = None,
    method: Annotated[
        str,
        Option(metavar="travelled|graph", help="With graph, nobody need have gone all the way."),
    ] = "travelled",
    rank_by: Annotated[str, Option(metavar="score|people", help="For travelled routes.")] = "score",
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """The top routes."""
    city = opened(workspace, min_people, published)
    where = chosen_filter(only)
    if between:
        table = city.routes_between(*between, start, end, k, by=by.value, where=where)
    else:
        table = city.top_routes(
            start, end, k, method=method, rank_by=rank_by, by=by.value, where=where
        )
        table = table if rank_by == "people" else table.drop(columns="people")
    show_with_names(table, output, city, by.value)


@app.command()
def forecast(
    workspace: Folder,
    at: Annotated[str, Option(metavar="TIME", help="When the forecast is made.")],
    ap: Annotated[
        str | None,
        Option(metavar="ID", help="For someone who has just connected here, not the whole crowd."),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="habits (the default), markov, stay or hindsight.")
    ] = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Where people will be in 1 to 15 minutes."""
    city = opened(workspace, min_people, published)
    made = city.forecast(at, model, by=by.value)
    if made.is_replay:
        notice(f"{made.model} replays what then happened. It is not a forecast.")
    first, last = city.period
    if not first <= made.at < last:
        notice(f"That time is outside the data: {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}.")
    show(made.crowd() if ap is None else made.from_ap(ap), output, city)


@app.command()
def backtest(
    workspace: Folder,
    start: From = None,
    end: To = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this one, beside stay. May repeat.")
    ] = None,
    every: Annotated[
        int | None,
        Option(metavar="MINUTES", help="Between forecasts; by default, to suit the log."),
    ] = None,
    table: Annotated[BacktestTable, Option(help="Which results to print.")] = BacktestTable.scores,
    scheduler: Scheduler = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Score each model's forecasts against what then happened; by default, over the last day."""
    city = opened(workspace, min_people, published)
    with showing_progress(quiet=False) as progress:
        result = city.backtest(
            start,
            end,
            by=by.value,
            models=model,
            every_minutes=every,
            scheduler=scheduler,
            progress=progress,
        )
    summary = result.summary()
    show(summary if table == "summary" else getattr(result, table), output, city)
    notice(
        f"A forecast every {result.every_minutes} min, from {result.first:%Y-%m-%d %H:%M} to "
        f"{result.last:%Y-%m-%d %H:%M}, scored 1, 5, 10 and 15 minutes on. {result.verdict()}"
    )


@app.command()
def durations(
    workspace: Folder,
    start: From = None,
    end: To = None,
    table: Annotated[
        DurationsTable, Option(help="Which results to print.")
    ] = DurationsTable.summary,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """How long visits last, and whether that depends on the time of day."""
    city = opened(workspace, min_people, published)
    study = city.durations(start, end, by=by.value, where=chosen_filter(only))
    show(study.summary.to_frame().T if table == "summary" else getattr(study, table), output, city)
    if table != "places":
        explain_timeout(study.places, city)
