"""Recorded contexts and rewards, for evaluating the recommender. See docs/recommending.md."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.errors import UrmoveError
from urmove.files.headings import split_heading
from urmove.files.opening import open_source
from urmove.files.values import Text

_MOST_FEATURES = 500
_MOST_SERVICES = 1000
_REWARD_COLUMNS = ["context", "service", "reward"]
_ID_HEADINGS = {"id", "context", "contextid", "service", "serviceid"}


class Ratings(NamedTuple):
    features: Floats  # by context
    rewards: Floats  # by context and service
    category: Ints  # by service
    person: Ints  # by context
    notes: list[str]


def read_ratings(
    contexts: str | PathLike[str],
    rewards: str | PathLike[str],
    services: str | PathLike[str] | None,
) -> Ratings:
    described = _read(Path(contexts), ["context", ""])
    rated = _read(Path(rewards), _REWARD_COLUMNS)
    given = rated.iloc[:, :2].set_axis(["context", "service"], axis=1)
    given["reward"] = _numbers(rated.iloc[:, [2]], Path(rewards))[:, 0]
    given = given.drop_duplicates()
    for faulty, fault in [
        (~given["reward"].between(0, 1), "a reward that is not from 0 to 1"),
        (given.duplicated(["context", "service"]), "a second reward for one context and service"),
        (~given["context"].isin(described[0]), f"a context that is not in {Path(contexts).name}"),
    ]:
        if faulty.any():
            raise UrmoveError(f"{Path(rewards).name} line {faulty.idxmax()} has {fault}.")
    twice = described.drop_duplicates()[0].duplicated()
    if twice.any():
        raise UrmoveError(f"{Path(contexts).name} line {twice.idxmax()} repeats a context's id.")
    described = described.drop_duplicates()
    ids = given["service"].unique()
    if described.shape[1] > _MOST_FEATURES or len(ids) > _MOST_SERVICES:
        raise UrmoveError(
            f"The limits are {_MOST_FEATURES} features and {_MOST_SERVICES} services."
        )
    if missing := len(described) * len(ids) - len(given):
        raise UrmoveError(
            f"{Path(rewards).name} lacks {missing:,} rewards. It needs one for each context and "
            "service, since any service may be picked."
        )
    table = given.pivot(index="context", columns="service", values="reward").loc[described[0], ids]

    # A column that the rewards repeat, such as a person's id, is no feature: a model that saw it
    # could learn people by heart.
    beside = rated.iloc[:, 3:].set_index(rated[0])
    theirs = beside[~beside.index.duplicated()].loc[described[0]].to_numpy().T
    columns = list(described.columns[1:])
    labels = [c for c in columns if (theirs == described[c].to_numpy()).all(axis=1).any()]
    notes = [
        f"Column {c + 1} of the contexts is no feature: the rewards repeat it." for c in labels
    ]
    features = _numbers(described[[c for c in columns if c not in labels]], Path(contexts))
    category = _categories(Path(services), ids) if services else np.zeros(len(ids), np.int64)
    # With no such column, each context is a person of its own.
    person = pd.factorize(described[labels[0] if labels else 0])[0]
    if labels:
        notes[0] += " It is taken as the person, for the penalty on repeats."
    return Ratings(features, table.to_numpy(), category, person, notes)


def _categories(path: Path, ids: Collection[str]) -> Ints:
    """Services that agree in every column after the id and the name are one category."""
    table = _read(path, ["service", "name", ""]).drop_duplicates(0).set_index(0)
    if unlisted := [id_ for id_ in ids if id_ not in table.index]:
        raise UrmoveError(f"{path.name} does not list the service {unlisted[0]}.")
    return np.asarray(pd.MultiIndex.from_frame(table.loc[list(ids)].iloc[:, 1:]).factorize()[0])


def _read(path: Path, leading: list[str]) -> pd.DataFrame:
    """Read a table as text, indexed by line. Columns with the `leading` headings come first."""
    source = open_source(path, _topic_of, None)
    least_columns = len(leading)
    columns = source.plain_columns()
    parts = []
    names = [split_heading(heading)[0].removesuffix("id") for heading in source.header]
    named = [names.index(name) for name in leading if name and name in names]
    columns = list(dict.fromkeys([*named, *columns]))
    header = pd.DataFrame([[source.header[column] for column in columns]], [1])
    if header.shape[1] < least_columns:
        raise UrmoveError(f"{path.name} needs at least {least_columns} columns.")
    if not any(map(_topic_of, source.header)):
        parts.append(header)
    for batch in source.batches(columns):
        if batch.damaged:
            line, reason = batch.damaged[0]
            raise UrmoveError(f"{path.name} line {line} cannot be read: {reason}.")
        texts = (Text.of(column) for column in batch.columns)
        cells = np.array([text.values.take(text.index).to_pylist() for text in texts], object)
        parts.append(pd.DataFrame(cells.T, batch.lines))
    table = pd.concat([header[:0], *parts]).replace(r"^(\d+)[.,]0+$", r"\1", regex=True)  # ids too
    table = table.loc[(table != "").any(axis=1), (table != "").any()]
    if len(table) < 2 or table.shape[1] < least_columns:
        raise UrmoveError(f"{path.name} needs at least two rows of {least_columns} columns.")
    return table.set_axis(range(table.shape[1]), axis=1)


def _topic_of(cell: str) -> str:
    return "id" if split_heading(cell)[0] in _ID_HEADINGS else ""


def _numbers(table: pd.DataFrame, path: Path) -> Floats:
    numbers = table.apply(lambda of: pd.to_numeric(of.str.replace(",", "."), errors="coerce"))
    bad = np.argwhere(~np.isfinite(numbers.to_numpy(float)))
    if len(bad):
        line, column = table.index[bad[0, 0]], table.columns[bad[0, 1]] + 1
        raise UrmoveError(f"{path.name} line {line}, column {column} is not a number.")
    return np.asarray(numbers, float)
