"""Dataclasses from JSON, checked against their annotations."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin

MAY_BE_ABSENT = {"may_be_absent": True}  # for a field that early workspaces lack


def from_json(kind: Any, value: Any, where: str) -> Any:
    """Convert `value` to the type `kind`, or raise a ValueError that says where it does not fit."""
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    origin, inner = _parts_of(kind)
    if origin is UnionType:  # always `something | None`
        return None if value is None else from_json(inner[0], value, where)
    if origin is list and isinstance(value, list):
        return [from_json(inner[0], each, where) for each in value]
    if origin is dict and isinstance(value, dict):
        return {key: from_json(inner[1], each, where) for key, each in value.items()}
    if isinstance(value, dict) and isinstance(kind, type) and is_dataclass(kind):
        kinds, needed = _fields_of(kind)
        if unknown := value.keys() - kinds.keys():
            raise ValueError(f"{unknown.pop()!r} is not known to this version of urmove")
        if missing := needed - value.keys():
            raise ValueError(f"{missing.pop()!r} is missing")
        return kind(**{key: from_json(kinds[key], each, key) for key, each in value.items()})
    raise ValueError(f"{where!r} has the wrong type")


@cache
def _parts_of(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(kind), get_args(kind)


@cache
def _fields_of(kind: Any) -> tuple[dict[str, Any], set[str]]:
    """Give the type of each field, and the names of those that must be present."""
    needed = {field.name for field in fields(kind) if field.metadata != MAY_BE_ABSENT}
    return {field.name: field.type for field in fields(kind)}, needed
