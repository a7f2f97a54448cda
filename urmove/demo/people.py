"""Draw the people of one kind: who they are, and who goes about with whom."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints
from urmove.demo.kinds import Kind

AGE_RANGE = (15, 92)
YOUNG_BELOW = 30
OLD_FROM = 60
OTHER_GENDER = 0.015
BLANK = 0.03  # of each profile column


@dataclass(frozen=True)
class People:
    """Parties, who plan and move as one, and the profiles of their members, party by party."""

    party_size: Ints
    profiles: pd.DataFrame

    @property
    def first_member(self) -> Ints:
        return np.cumsum(self.party_size) - self.party_size

    def crowds(self) -> pd.DataFrame:
        """Which of the places' `crowd` labels fit each party, going by its first member."""
        first = self.profiles.iloc[self.first_member]
        ages = pd.DataFrame({"young": first["age"] < YOUNG_BELOW, "old": first["age"] >= OLD_FROM})
        labels = [pd.get_dummies(first[column]) for column in ("gender", "language")]
        return pd.concat([ages, *labels], axis=1)


def draw_people(kind: Kind, rng: np.random.Generator) -> People:
    """A party shares a language; its members have their own ages and genders."""
    size = rng.integers(*kind.party_size, size=kind.parties, endpoint=True)
    count = size.sum()
    shares = np.array(list(kind.languages.values()))
    language = rng.choice(list(kind.languages), kind.parties, p=shares / shares.sum())
    gender = np.where(rng.random(count) < kind.women, "F", "M")
    profiles = {
        "age": rng.normal(*kind.age, count).clip(*AGE_RANGE).round(),
        "gender": np.where(rng.random(count) < OTHER_GENDER, "other", gender),
        "language": np.repeat(language, size),
    }
    return People(size, pd.DataFrame(profiles))


def as_stated(profiles: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The profiles as a sign-up form would hold them, with some fields left blank."""
    stated = profiles.mask(rng.random(profiles.shape) < BLANK)
    return stated.astype({"age": "Int64", "gender": "category", "language": "category"})
