"""The roles of one log's columns while they are being worked out."""

from collections.abc import Iterable, Mapping
from zoneinfo import ZoneInfo

from urmove.errors import Notice
from urmove.files.source import Source
from urmove.sources.roles import Roles
from urmove.sources.sample import Column, Sample, listed
from urmove.sources.time_columns import TimeColumn


class Casting:
    """`recalled` are the roles that rows settled when this header was read before."""

    def __init__(
        self,
        source: Source,
        sample: Sample,
        roles: Roles,
        kind: str | None,
        zone: ZoneInfo,
        recalled: Mapping[str, str],
    ) -> None:
        self.source, self.sample, self.kind, self.zone = source, sample, kind, zone
        self.chosen, self._roles = roles.chosen, roles
        self.found = {role: sample[at] for role, at in roles.as_chosen(source.header).items()}
        self.learnt = dict(recalled)
        self.questions: list[str] = []
        self.declined: set[str] = set()
        self.duration_unit_s: float | None = None  # where the rows show it
        self._aside: set[Column] = set()

    def has_chosen(self, role: str) -> bool:
        return bool(self.chosen.get(role)) and role in self.found

    def free(self) -> list[Column]:
        taken = self._aside | {*self.found.values()}
        return [column for column in self.sample if column not in taken]

    def set_aside(self, columns: Iterable[Column]) -> None:
        """They are times of some kind, whether or not they get a role."""
        self._aside.update(columns)

    def cast(self, role: str, column: Column) -> None:
        self.found[role] = column

    def cast_time(self, role: str, time: TimeColumn) -> None:
        self.cast(role, time.column)
        if time.date:
            is_own = role == "end" and self.found.get("date", time.date) is not time.date
            self.cast("end_date" if is_own else "date", time.date)

    def decline(self, role: str) -> None:
        self.declined.add(role)

    def remember(self, role: str, column: Column) -> None:
        """For a later file or batch with this header, whose rows may be too few to tell."""
        others = {known: name for known, name in self.learnt.items() if name != column.heading}
        self.learnt = others | {role: column.heading}

    def recalls(self, role: str, column: Column) -> bool:
        return self.learnt.get(role) == column.heading

    def ask(self, doubt: str, *answers: tuple[str, str]) -> None:
        """Each answer is a role and a heading that the user could choose."""
        settings = [self._roles.setting(*answer) for answer in answers]
        self.questions.append(
            Notice(f"In {self.source.name}, {doubt}.", " Say which with {}.", *settings)
        )

    def ask_which(self, role: str, meaning: str, candidates: list[Column]) -> None:
        answers = [(role, column.heading) for column in candidates[:3]]
        self.ask(f"{meaning} could be {listed(candidates)}", *answers)
