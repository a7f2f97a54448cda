"""The peer: the same definitions in plain pandas, on a log that is known to be well formed.

It keeps everything in memory, sorted by start, with categories for text. It has no zones, checks
no row and stores nothing.
"""

import hmac
import sys
from itertools import pairwise
from pathlib import Path

import pandas as pd

MIN_PEOPLE = 5
_DAY, _BREAK, _BOUNCE, _SECOND = map(pd.Timedelta, ["24h", "15min", "60s", "1s"])


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, engine="pyarrow", parse_dates=["start", "end"])


class City:
    def __init__(self, rows: pd.DataFrame) -> None:
        self.starting = _starting  # or `scanning`
        user, ids = pd.factorize(rows["user"])
        self.pseudonyms = [hmac.digest(b"key", id_.encode(), "sha256") for id_ in ids]
        rows = rows.astype(dict.fromkeys(["ap", "gender", "language"], "category"))
        ap = rows["ap"].cat.reorder_categories(sorted(rows["ap"].cat.categories))  # for ties
        visits = _visits(rows.assign(user=user, ap=ap))
        self.moves = _moves(visits).sort_values("start", ignore_index=True)
        self.visits = visits.sort_values("start", ignore_index=True)
        self.longest = (visits["end"] - visits["start"]).max()

    def stats(self, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        visits = self.starting(self.visits, start - self.longest, end)
        visits = visits[visits["end"] > start]
        seconds = (visits["end"] - visits["start"]).clip(upper=_DAY) / _SECOND
        people = visits.drop_duplicates(["ap", "user"], keep="last")
        genders, languages = (
            people.groupby(["ap", column]).size().unstack(fill_value=0)
            for column in ("gender", "language")
        )
        table = seconds.groupby(visits["ap"]).agg(visits="size", mean="mean", median="median")
        table = table.join([people.groupby("ap")["age"].agg(people="size", age="mean"), genders])
        table["main_language"] = languages.idxmax(axis=1)
        return table[table["people"] >= MIN_PEOPLE]

    def flows(self, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        pairs = self.starting(self.moves, start, end).groupby(["origin", "destination"])
        flows = pairs["user"].agg(moves="size", people="nunique")
        return flows[flows["people"] >= MIN_PEOPLE]

    def top_scores(self, start: pd.Timestamp, end: pd.Timestamp, k: int = 5) -> list[int]:
        moves = self.starting(self.moves, start, end).sort_values("position")
        weight = moves.groupby(["origin", "destination"])["user"].transform("size")
        routes = moves[["user"]].assign(stop0=moves["origin"], score=0)
        whole, found = pd.Series(True, moves.index), []
        for step in range(4):
            later, stops = moves.shift(-step), [f"stop{n}" for n in range(step + 2)]
            whole &= later["position"] == moves["position"] + step
            whole &= routes[stops[:-1]].ne(later["destination"], axis=0).all(axis=1)
            routes[stops[-1]] = later["destination"]
            routes["score"] += weight.shift(-step, fill_value=0)
            people = routes[whole].groupby(["score", *stops])["user"].nunique()
            found += people.index[people >= MIN_PEOPLE].tolist()
        scores: list[int] = []
        listed: set[tuple[int, int]] = set()
        for score, *route in sorted(found, key=lambda route: (-route[0], route[1:])):
            segments = set(pairwise(route))
            if 2 * len(segments & listed) <= len(segments):
                scores.append(score)
                listed |= segments
                if len(scores) == k:
                    break
        return scores


def _starting(table: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    return table.iloc[slice(*table["start"].searchsorted([start, end]))]


def scanning(table: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """The usual way, which does not count on the order."""
    return table[(table["start"] >= start) & (table["start"] < end)]


def _visits(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[~(rows["end"] < rows["start"])]
    length = (rows["end"] - rows["start"]).fillna(_BREAK).clip(_SECOND, _DAY)
    rows = rows.assign(is_open=rows["end"].isna(), end=rows["start"] + length)
    order = ["user", "start", "is_open", "end", "ap"]
    rows = rows.sort_values(order, ascending=[True, True, True, False, True]).drop(
        columns="is_open"
    )
    rows = rows[(rows["user"].diff() != 0) | (rows["start"] != rows["start"].shift())]
    elsewhere = (rows["user"].diff() != 0) | (rows["ap"] != rows["ap"].shift())
    reach = rows["end"].groupby(elsewhere.cumsum()).cummax()
    first = elsewhere | (rows["start"] > reach.shift())
    visits = rows[first].assign(end=reach[first.shift(-1, fill_value=True)].array)
    next_start = visits["start"].shift(-1).where(visits["user"].diff(-1) == 0)
    return visits.assign(end=visits["end"].mask(next_start < visits["end"], next_start))


def _moves(visits: pd.DataFrame) -> pd.DataFrame:
    visits = visits[["user", "start", "end"]].assign(ap=visits["ap"].cat.codes)
    before, after = visits.shift(), visits.shift(-1)
    bounce = (before["user"] == after["user"]) & (before["ap"] == after["ap"])
    bounce &= (before["ap"] != visits["ap"]) & (after["start"] - before["end"] < _BOUNCE)
    visits = visits[~bounce]
    before = visits.shift()
    linked = (visits["user"] == before["user"]) & (visits["start"] - before["end"] <= _BREAK)
    moved = linked & (visits["ap"] != before["ap"])
    # Moves that one user made in a row have consecutive positions.
    position = (moved | ~linked).cumsum()
    moves = visits[["user", "start"]].assign(
        origin=visits["ap"].shift(fill_value=0), destination=visits["ap"], position=position
    )
    return moves[moved]


if __name__ == "__main__":
    city = City(read(Path(sys.argv[1])))
    print(len(city.visits), len(city.moves))
