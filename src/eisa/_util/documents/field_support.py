"""Marks the settings of a file format that are unused, and finds those that a file gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, TypeVar

from eisa._util.documents.document import Location, json_path
from eisa.isa.base import Model

T = TypeVar("T")


class AlwaysUnused:
    """Marks a setting that only tunes another simulator or its planner."""


@dataclass(frozen=True)
class UnusedIf:
    """Marks a setting as unused when it has one of these values."""

    values: tuple[object, ...]


@dataclass(frozen=True)
class UnusedWithout:
    """Marks a setting as unused unless its sibling of this name is given."""

    key: str


Unused = Annotated[T, AlwaysUnused]


def unused_paths(model: Model) -> tuple[str, ...]:
    """The paths of the settings that were given and have no effect here."""
    return tuple(json_path(location).removeprefix("$.") for location in _unused(model, ()))


def _unused(value: object, location: Location) -> Iterator[Location]:
    if isinstance(value, Model):
        for key, field in type(value).model_fields.items():
            if not any(_is_idle(mark, value, key) for mark in field.metadata):
                yield from _unused(getattr(value, key), (*location, key))
            elif key in value.model_fields_set:
                yield (*location, key)
    elif isinstance(value, dict | tuple):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unused(each, (*location, step))


def _is_idle(mark: object, model: Model, key: str) -> bool:
    if isinstance(mark, UnusedIf):
        return getattr(model, key) in mark.values
    if isinstance(mark, UnusedWithout):
        return getattr(model, mark.key) is None
    return mark is AlwaysUnused
