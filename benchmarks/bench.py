"""The logs and workspaces that the suites share, each made once, and how work is measured."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import urmove
from benchmarks import synthetic
from scripts.serving import peak_mb


class Size(NamedTuple):
    rows: int
    aps: int

    def __str__(self) -> str:
        rows = f"{self.rows // 10**6}M" if self.rows >= 10**6 else f"{self.rows // 1000}k"
        return f"{rows} × {self.aps:,}"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


@dataclass
class Bench:
    cache: Path
    seed: int
    rows: list[int]
    aps: list[int]

    def __post_init__(self) -> None:
        self.cache.mkdir(parents=True, exist_ok=True)
        os.environ["URMOVE_CACHE"] = str(self.cache)

    @property
    def sizes(self) -> list[Size]:
        return [Size(rows, aps) for aps in self.aps for rows in self.rows]

    @property
    def largest(self) -> Size:
        return Size(max(self.rows), min(self.aps))

    @property
    def real_data(self) -> Path | None:
        return Path(folder) if (folder := os.environ.get("URMOVE_REAL_DATA")) else None

    def log(self, size: Size) -> Path:
        path = self.cache / f"{size.rows}-{size.aps}-{self.seed}.csv"
        if not path.exists():
            apart(synthetic.write_log, part := path.with_suffix(".part"), *size, self.seed)
            part.rename(path)
        return path

    def workspace(self, size: Size) -> Path:
        folder = self.log(size).with_suffix("")
        if not folder.exists():
            apart(import_log, folder, self.log(size), size.aps)
        return folder

    def demo(self) -> Path:
        from urmove.demo import demo_workspace

        return apart(demo_workspace)

    def kth(self) -> Path | None:
        return self.published_set("kth", "2014-*.csv", "access_points.csv", timeout="35m")

    def published_set(self, name: str, logs: str, table: str, **options: Any) -> Path | None:
        """The workspace of one of the real data sets, if they are at hand."""
        folder = self.cache / name
        if self.real_data and not folder.exists():
            files = self.real_data / name
            urmove.import_logs(
                folder, sorted(files.glob(logs)), access_points=files / table, quiet=True, **options
            )
        return folder if self.real_data else None

    def auckland(self) -> Path | None:
        return self.published_set("auckland", "hourly_counts.csv.gz", "locations.csv")

    def mibici(self) -> Path | None:
        return self.published_set("mibici", "trips_*", "stations.csv")

    def everything(self) -> Iterator[tuple[str, Path]]:
        yield "demo", self.demo()
        if kth := self.kth():
            yield "KTH", kth
        yield from ((str(size), self.workspace(size)) for size in self.sizes)


def import_log(folder: Path, log: Path, aps: int) -> Cost:
    from urmove import import_logs  # as pandas, it is loaded before the clock starts

    began = perf_counter()
    table = synthetic.access_points(aps)
    import_logs(folder, log, access_points=table, timezone="UTC", quiet=True)
    return cost_since(began)


def apart[T](function: Callable[..., T], *arguments: Any) -> T:
    """In a new process, so that caches and peak memory are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def cost_since(began: float) -> Cost:
    """Not by `getrusage`, whose peak a new process inherits from its parent."""
    return Cost(perf_counter() - began, peak_mb(os.getpid()))


def timed_ms(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return 1000 * (perf_counter() - began)
