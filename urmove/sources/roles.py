"""Which column of a table plays which role: what the user chose, and what the headings suggest."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.source import DETAIL, Source
from urmove.sources.words import NAMES, UNRANKED, rank_of, says

FILE_NAME = "(file name)"  # as a log's column for `ap`
_TABLE_ROLES = {"id": "ap", **{role: role for role in NAMES["places"] if role != "ap"}}
_ROW_OF_DATA = re.compile(r"\d{9}|\d{4}[-/.]\d\d|\d[:h]\d\d|\b\w\w[:-]\w\w[:-]\w\w\b|\w@\w")


@dataclass(frozen=True)
class Roles:
    table: str  # its section of the names in words.toml
    needed: list[tuple[str, ...]]  # one role from each tuple
    chosen: Mapping[str, str] = field(default_factory=dict)  # role -> heading, or "" for no column
    can_choose: bool = True  # whether the user has a way to choose this table's columns
    loose: Mapping[str, str] = field(default_factory=dict)  # a meaning of words -> its role

    @property
    def names(self) -> dict[str, list[str]]:
        return NAMES[self.table]

    def topic_of(self, heading: str) -> str:
        """The needed role that a heading may stand for, DETAIL for another one, or else ""."""
        roles = [role for role, name in self.chosen.items() if name and _is_same(name, heading)]
        roles += [role for role, names in self.names.items() if rank_of(heading, names) != UNRANKED]
        roles += [role for meaning, role in self.loose.items() if says(heading, meaning)]
        roles = [role for role in roles if self.chosen.get(role) != ""]
        if not roles:
            return ""
        return next((group[0] for group in self.needed if roles[0] in group), DETAIL)

    def as_chosen(self, header: list[str]) -> dict[str, int]:
        """The position of each column that the user chose, if the header has it."""
        return {
            role: position
            for role, name in self.chosen.items()
            for position, heading in reversed(list(enumerate(header)))
            if name and _is_same(name, heading)
        }

    def guess(self, header: list[str], only: Iterable[str] | None = None) -> dict[str, int]:
        """The position of each role that was chosen, or has a column with a usual name."""
        found = self.as_chosen(header)
        free = [position for position in range(len(header)) if position not in found.values()]
        for role in self.names if only is None else only:
            ranks = [(rank_of(header[position], self.names[role]), position) for position in free]
            rank, position = min(ranks, default=(UNRANKED, 0))
            if role not in self.chosen and rank != UNRANKED:
                found[role] = position
        return {role: found[role] for role in self.names if role in found}

    def missing(self, found: Iterable[str]) -> list[str]:
        return [roles[0] for roles in self.needed if not {*found} & {*roles}]

    def find(self, source: Source) -> dict[str, int]:
        """As `guess`, but refuses a header that leaves a role missing or in doubt."""
        found = self.guess(source.header)
        self.require(source, found)
        return found

    def require(self, source: Source, found: Mapping[str, int]) -> None:
        if fault := self.fault(source, found) or self.ask_for(source, self.missing(found)):
            raise UrmoveError(fault)

    def fault(self, source: Source, found: Mapping[str, int]) -> str | None:
        """A chosen column that is not there, a heading that comes twice, or no header at all."""
        for role, heading in self.chosen.items():
            if heading not in ("", FILE_NAME) and role not in found:
                return f"{source.name} has no column {heading!r}. {_list_columns(source)}"
        for role, position in found.items():
            heading = source.header[position]
            if _ROW_OF_DATA.search(heading) and role not in self.chosen:
                return f"{source.name} seems to have no header line. Add one."
            if sum(_is_same(heading, other) for other in source.header) > 1:
                return (
                    f"{source.name} has two columns named {heading!r}, so {role} could be either. "
                    "Rename one."
                )
        return None

    def ask_for(self, source: Source, missing: list[str]) -> str | None:
        if not missing:
            return None
        fact = f"{source.name} has no column for {' or '.join(missing)}. {_list_columns(source)}"
        if not self.can_choose:
            return f"{fact} Rename a column."
        return Notice(fact, " Rename a column, or point to it with {}.", self.setting(missing[0]))

    def option(self, role: str) -> str:
        """The role's name among the user's choices, where a log has an `ap` too."""
        return "id" if (self.table, role) == ("places", "ap") else role

    def setting(self, role: str, heading: str = "NAME") -> Setting:
        return Setting("column", f"{self.option(role)}={heading}")


def _list_columns(source: Source) -> str:
    # A first line with a time in it is data, and holds a user id that must not be repeated.
    if any(map(_ROW_OF_DATA.search, source.header)):
        return "It seems to have no header line."
    return f"Its columns are: {', '.join(source.header)}."


def _is_same(one: str, other: str) -> bool:
    return one.strip('"\ufeff \n').casefold() == other.strip('"\ufeff \n').casefold()


def log_roles(chosen: Mapping[str, str]) -> Roles:
    needed: list[tuple[str, ...]] = [("user",), ("ap",), ("start", "end", "time")]
    loose = {meaning: meaning for meaning in ("signal", "lat", "lon", "duration", "end", "start")}
    loose |= {"time": "time", "place": "ap", "device": "user", "account": "user", "event": "event"}
    loose |= {"station": "origin", "counter": "count"}
    return Roles("log", needed, chosen, loose=loose)


def roles_of_kind(kind: str) -> list[str]:
    """The roles that a log of that kind may have."""
    ends = [role for role in NAMES["log"] if role.startswith(("origin", "destination"))]
    if kind == "trips":
        times = ["start", "end", "duration", "date", "end_date"]
        return ["user", *ends[:2], *times, "age", "birth_year", "gender", "language", *ends[2:]]
    only_of_counts = ["hour", "count", "direction", "ap_name"]
    if kind == "counts":
        return ["ap", "start", "end", "date", *only_of_counts, "lat", "lon", "position"]
    return [role for role in NAMES["log"] if role not in ends + only_of_counts]


def place_roles(chosen: Mapping[str, str]) -> Roles:
    """The table's own `ap` column is chosen as role `id`."""
    own = {_TABLE_ROLES[role]: name for role, name in chosen.items() if role in _TABLE_ROLES}
    needed: list[tuple[str, ...]] = [("ap",), ("lat", "position"), ("lon", "position")]
    loose = {"lat": "lat", "lon": "lon", "position": "position", "identifier": "ap", "place": "ap"}
    return Roles("places", needed, own, loose=loose)


def choices_for_logs(chosen: Mapping[str, str], *, has_table: bool) -> dict[str, str]:
    """Of the columns chosen for a whole import, those that are about its logs."""
    for role in chosen.keys() - NAMES["log"].keys() - _TABLE_ROLES.keys():
        known = ", ".join({**NAMES["log"], **_TABLE_ROLES})
        raise UrmoveError(f"{role!r} is not a role. The roles are {known}.")
    in_log = {role: name for role, name in chosen.items() if role in NAMES["log"]}
    if has_table:  # positions then come from the table alone
        in_log |= {"lat": "", "lon": "", "position": ""}
    return in_log


def chosen_columns(pairs: Iterable[str] | None) -> dict[str, str]:
    """From choices written ROLE=NAME."""
    parts = [pair.partition("=") for pair in pairs or ()]
    if not all(sign for _, sign, _ in parts):
        example = Setting("column", "user=client_mac")
        raise UrmoveError(Notice("Choose a column as ROLE=NAME", ", like {}.", example))
    chosen = {role: name for role, _, name in parts}
    for role, _, name in parts:
        if chosen[role] != name:
            raise UrmoveError(f"Two columns were chosen for {role}: {name!r} and {chosen[role]!r}.")
    return chosen
