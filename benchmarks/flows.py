"""Flows over the whole log, beside fastmob's transition matrix."""

from pathlib import Path

import pyarrow as pa

import urmove
from benchmarks.bench import Bench, apart, timed_ms
from benchmarks.importing import our_import
from benchmarks.report import print_table
from urmove.workspace import stored_state


def ours(folder: Path, skipped_days: int) -> float:
    import geopandas  # noqa: F401  (as fastmob, it is loaded before the clock starts)

    city = urmove.Workspace(folder)
    start = city.period[0].replace(day=city.period[0].day + skipped_days) if skipped_days else None
    return timed_ms(lambda: city.flows(start))


def fastmob(folder: Path) -> float:
    """At its best: given clean visits in memory, as Arrow or pandas, and counting no people."""
    from fastmob.measures.individual import activity_transition_matrix

    city = urmove.Workspace(folder)
    visits = stored_state(city).level("ap").visits(0, city.manifest.totals.last_us).numbered()
    times = visits.start_us.view("datetime64[us]")
    table = pa.table({"user_id": visits.user, "start_timestamp": times, "purpose": visits.place})
    activity_transition_matrix(table.slice(0, 1000))
    return min(
        timed_ms(lambda: activity_transition_matrix(of)) for of in (table, table.to_pandas())
    )


def run(bench: Bench) -> None:
    import_s, folder = our_import(bench, bench.largest).seconds, bench.workspace(bench.largest)
    peer_ms = apart(fastmob, folder)
    timed = {
        "fastmob": peer_ms,
        f"urmove, counted by the import, which took {import_s:.1f} s": apart(ours, folder, 0),
        "urmove, without the first day, so from the disk": apart(ours, folder, 1),
    }
    rows = [[who, f"{ms:,.0f}", f"{peer_ms / ms:.1f}×"] for who, ms in timed.items()]
    print_table(f"Flows of {bench.largest}; the target is 2×", ["by", "ms", "speed-up"], rows)
