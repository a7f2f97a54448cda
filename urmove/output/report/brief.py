"""What one report is asked to be: its period, and the questions that come first."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from urmove.common.clock import Moment
from urmove.mobility.filters import EVERYONE, Filter
from urmove.output.report.choices import Choices

type Period = tuple[Moment | None, Moment | None]


@dataclass(frozen=True)
class Brief:
    period: Period = (None, None)
    by: str = "ap"
    where: Filter = EVERYONE
    # These sections lead the report. Each has its subject, as `Choices` holds it, or else None.
    asked: Mapping[str, Any] = field(default_factory=dict)
    # The rest is of this report alone, and is never kept.
    compare_with: Period | None = None
    trend_period: Period | None = None
    trend_step: str | None = None
    outlook_from: Moment | None = None
    ranking: str | None = None
    route_count: int = 5

    def applied_to(self, choices: Choices) -> Choices:
        subjects = {name: subject for name, subject in self.asked.items() if subject is not None}
        return replace(choices, **subjects).adding(*self.asked)
