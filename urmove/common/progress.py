"""Progress on standard error: a bar on a terminal, and a line for each stage elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn


class OnProgress(Protocol):
    def __call__(self, stage: str, share_done: float | None = None, /) -> None: ...


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


@contextmanager
def showing_progress(*, quiet: bool) -> Iterator[OnProgress]:

    console = Console(stderr=True, quiet=quiet)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    live = console.is_terminal and not quiet
    with Progress(*columns, console=console, transient=True, disable=not live) as bars:

        def update(stage: str, share_done: float | None = None, /) -> None:
            stage = printable(stage)
            if not bars.tasks or bars.tasks[0].description != stage:
                for task in bars.task_ids:
                    bars.remove_task(task)
                bars.add_task(stage, total=None if share_done is None else 1)
                if not live:
                    console.out(f"{stage}…", highlight=False)
            bars.update(bars.task_ids[0], completed=share_done)

        yield update
