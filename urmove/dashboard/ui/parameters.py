"""A page's parameters: a dataclass, called a view, that is read from the address."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self, get_type_hints

from pydantic import AfterValidator, TypeAdapter, ValidationError

from urmove.workspace import Workspace

Change = dict[str, Any]  # new values for some parameters; None restores the default


@dataclass(frozen=True)
class Parameters:
    """The base of every view. Subclass it, and give each parameter a type and a default."""

    page: str = "explore"

    @classmethod
    def valid(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values that suit this view. Anyone can edit an address, so others are left."""
        values = {}
        for name, adapter in _adapters(cls).items():  # type: ignore[arg-type]
            with suppress(KeyError, ValidationError):
                values[name] = adapter.validate_python(given[name])
        return values

    def fitted(self, city: Workspace) -> Self:
        """The nearest view that the data and the viewer's link allow.

        What the viewer chose is not overwritten, so it applies again as soon as it can.
        """
        return self

    def after(self, city: Workspace, change: Change) -> Change:
        """The viewer's change to this view, with whatever else follows from it.

        A click on a place of the map arrives as `clicked`. Raise UrmoveError to refuse a change.
        """
        return change


def within(least: float, most: float) -> AfterValidator:
    """For `Annotated[int, within(1, 10)]`: a number outside the range becomes the nearer end."""
    return AfterValidator(lambda value: min(max(value, least), most))


def one_of(choices: Collection[str]) -> AfterValidator:
    """For `Annotated[str, one_of(NAMES)]`: any other text is passed over."""

    def check(value: str | None) -> str | None:
        if value is not None and value not in choices:
            raise ValueError("It is not one of the choices.")
        return value

    return AfterValidator(check)


@cache
def _adapters(view: type[Parameters]) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(view, include_extras=True)
    return {each.name: TypeAdapter(hints[each.name]) for each in fields(view)}
