"""Answers given on the Recommend page. They teach that page's copy, and never the real recommender.

An answer is one word of text that holds all that is learnt from it, so it counts in any later
context. Words are joined by dots, in a file or in an address.
"""

import base64
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats
from urmove.recommend.features import FEATURES
from urmove.recommend.learner import Learner
from urmove.recommend.services import Services

FILE = "trial-answers.txt"
ANSWER_WEIGHT = 20  # in visitors; with fewer, a dismissed favourite may stay first
_STEPS_PER_UNIT = 40  # A feature is kept in one byte.
_WORD = re.compile(rf"([yn])([0-9a-f]{{12}})([A-Za-z0-9_-]{{{len(FEATURES) * 4 // 3}}})")


class Answer(NamedTuple):
    service: str  # its id, which lasts when the table of services changes
    is_accepted: bool
    features: Floats

    def __str__(self) -> str:
        steps = np.clip(np.round(self.features * _STEPS_PER_UNIT), -127, 127).astype(np.int8)
        features = base64.urlsafe_b64encode(steps.tobytes()).decode()
        return f"{'y' if self.is_accepted else 'n'}{self.service}{features}"


def parse_answers(text: str | None) -> list[Answer]:
    """Anyone can edit an address, so a word that is no answer is passed over."""
    answers = []
    for found in filter(None, map(_WORD.fullmatch, (text or "").split("."))):
        steps = np.frombuffer(base64.urlsafe_b64decode(found[3]), np.int8)
        answers.append(Answer(found[2], found[1] == "y", steps / _STEPS_PER_UNIT))
    return answers


def joined(answers: Iterable[Answer]) -> str:
    return ".".join(map(str, answers))


def teach(learner: Learner, services: Services, answers: Sequence[Answer]) -> None:
    """Learn each answer as if from many visitors. One about a service that has gone is skipped."""
    scale = np.sqrt(ANSWER_WEIGHT)  # A regression counts a row that is scaled by √n as n rows.
    for answer in answers:
        if (code := services.code_of.get(answer.service)) is not None:
            learner.learn(code, scale * answer.features, scale * answer.is_accepted)


class AnswerFile:
    """The answers of a workspace's owner."""

    def __init__(self, workspace: Path) -> None:
        self._path = workspace / FILE

    def read(self) -> str:
        with suppress(FileNotFoundError):
            return self._path.read_text("ascii", errors="replace")
        return ""

    def add(self, answer: Answer) -> None:
        # The dot comes first, so that a word cut short by a kill does not spoil the next one.
        with self._path.open("a", encoding="ascii") as file:
            file.write(f".{answer}")

    def clear(self) -> None:
        if self._path.exists():  # On a read-only disk, even removing nothing is an error.
            self._path.unlink(missing_ok=True)
