"""What users are told: notices, and the one exception that they are meant to see.

A notice states a fact, and may point to the settings that would change it. Each interface names
those settings in its own terms: a flag, a field of a form, or a query parameter.
"""

import shlex
from collections.abc import Callable
from typing import NamedTuple, Self


class Setting(NamedTuple):
    """A keyword of `import_logs` or of another public call, and a value to give it."""

    name: str
    value: str = ""


Wording = Callable[[Setting], str | None]  # None where the interface has no such setting


def as_flag(setting: Setting) -> str:
    """How the command line and the manual name a setting."""
    flag = f"--{setting.name.replace('_', '-')}"
    return f"{flag} {shlex.quote(setting.value)}" if setting.value else flag


class Notice(str):
    """A `fact`, and a `remedy` with {} where the alternative `settings` are named.

    As text it names them by their flags. `worded` gives it for another interface.
    """

    fact: str
    remedy: str
    settings: tuple[Setting, ...]

    def __new__(cls, fact: str, remedy: str, *settings: Setting) -> Self:
        notice = super().__new__(cls, _joined(fact, remedy, settings, as_flag))
        notice.fact, notice.remedy, notice.settings = fact, remedy, settings
        return notice

    def __reduce__(self) -> tuple[type[Notice], tuple[object, ...]]:
        return Notice, (self.fact, self.remedy, *self.settings)


def worded(text: str, wording: Wording) -> str:
    """A notice in an interface's terms, without a remedy that the interface cannot offer."""
    if isinstance(text, Notice):
        return _joined(text.fact, text.remedy, text.settings, wording)
    return text


def prefixed(prefix: str, text: str) -> str:
    """The text after a prefix, still a notice if it was one."""
    if isinstance(text, Notice):
        return Notice(prefix + text.fact, text.remedy, *text.settings)
    return prefix + text


def _joined(fact: str, remedy: str, settings: tuple[Setting, ...], wording: Wording) -> str:
    names = dict.fromkeys(name for name in map(wording, settings) if name)
    return fact + remedy.replace("{}", " or ".join(names)) if names else fact


class UrmoveError(ValueError):
    """A mistake that the user can mend. The message says how, and never holds a user id.

    Each argument is a line of the message, and may be a `Notice`.
    """

    def __str__(self) -> str:
        return self.worded(as_flag)

    def worded(self, wording: Wording) -> str:
        return "\n".join(filter(None, (worded(line, wording) for line in self.args)))


class UnavailableError(UrmoveError):
    """The fault is the disk's and not the caller's, so the same request may work later."""
