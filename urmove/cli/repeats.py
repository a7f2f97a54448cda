"""An option that takes one value is refused a second, which would silently replace the first."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from urmove.errors import UrmoveError


def refuse_repeated_options(command: Any, arguments: Sequence[str]) -> None:
    """The parser keeps only an option's last value, so this looks at the words before it does."""
    words = iter(arguments)
    values_given: dict[str, list[str]] = {}
    for word in words:
        if word == "--":
            return
        if not word.startswith("-"):
            command = getattr(command, "commands", {}).get(word, command)
            continue
        if word.startswith("--"):
            name, sign, attached = word.partition("=")
            values = [attached] if sign else []
        else:
            name, values = word[:2], [word[2:]] if word[2:] else []
        option = next((each for each in command.params if name in each.opts), None)
        if option is None or option.is_flag:
            continue
        values += islice(words, option.nargs - len(values))
        if not option.multiple and values_given.setdefault(option.name, values) != values:
            raise UrmoveError(f"{name} was given twice, with different values. Give it once.")
