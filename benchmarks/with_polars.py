"""The second peer of the import: with_pandas.py's cleaning, as one lazy query in Polars.

It too has no zones, checks no row and stores nothing.
"""

import hmac
import sys
from pathlib import Path

import polars as pl
from polars import col

_DAY, _BREAK, _BOUNCE, _SECOND = (pl.duration(seconds=s) for s in (86_400, 900, 60, 1))


def clean(path: Path) -> tuple[pl.DataFrame, pl.DataFrame, list[bytes]]:
    """Give the visits, the moves and the users' pseudonyms."""
    texts = dict.fromkeys(["user", "ap", "gender", "language"], pl.Categorical)
    times = dict.fromkeys(["start", "end"], pl.Datetime("us"))
    rows = pl.read_csv(path, schema_overrides=texts | times)
    pseudonyms = [hmac.digest(b"key", id_.encode(), "sha256") for id_ in rows["user"].unique()]
    # As an enum, the places sort by their text, which settles ties.
    places = pl.Enum(rows["ap"].unique().cast(pl.String).sort())
    coded = rows.lazy().with_columns(col("user").to_physical(), col("ap").cast(places))
    visits = _visits(coded).collect()
    by_start = pl.collect_all([visits.lazy().sort("start"), _moves(visits.lazy()).sort("start")])
    return by_start[0], by_start[1], pseudonyms


def _changes(name: str) -> pl.Expr:
    return col(name).ne_missing(col(name).shift())


def _visits(rows: pl.LazyFrame) -> pl.LazyFrame:
    length = (col("end") - col("start")).fill_null(_BREAK).clip(_SECOND, _DAY)
    elsewhere = _changes("user") | _changes("ap")
    next_start = pl.when(col("user") == col("user").shift(-1)).then(col("start").shift(-1))
    # Each run is lifted above all before it, which is far quicker than a maximum over groups.
    lift = elsewhere.cum_sum().cast(pl.Int64) * (1 << 32)
    reach_s = (col("end").dt.epoch("s") + lift).cum_max() - lift
    return (
        rows.filter(col("end").is_null() | (col("end") >= col("start")))
        .with_columns(is_open=col("end").is_null(), end=col("start") + length)
        .sort("user", "start", "is_open", "end", "ap", descending=[False] * 3 + [True, False])
        .filter(_changes("user") | _changes("start"))
        .with_columns(end=(reach_s * 1_000_000).cast(pl.Datetime("us")))
        .with_columns(is_first=elsewhere | (col("start") > col("end").shift()))
        .with_columns(
            end=pl.when(col("is_first").shift(-1, fill_value=True)).then("end").backward_fill()
        )
        .filter("is_first")
        .with_columns(end=pl.min_horizontal("end", next_start))
        .drop("is_open", "is_first")
    )


def _moves(visits: pl.LazyFrame) -> pl.LazyFrame:
    user, ap, start, end = map(col, ["user", "ap", "start", "end"])
    bounce = (user.shift() == user.shift(-1)) & (ap.shift() == ap.shift(-1))
    bounce &= (ap.shift() != ap) & (start.shift(-1) - end.shift() < _BOUNCE)
    linked = (~_changes("user") & (start - end.shift() <= _BREAK)).fill_null(False)
    moved = linked & _changes("ap")
    return (
        visits.filter(~bounce.fill_null(False))
        .select(
            user,
            start,
            origin=ap.shift(),
            destination=ap,
            moved=moved,
            position=(moved | ~linked).cum_sum(),
        )
        .filter("moved")
    )


if __name__ == "__main__":
    print(*map(len, clean(Path(sys.argv[1]))[:2]))
