"""Marks the settings of a file format that are unused or unsupported, and finds those that a file gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, TypeVar

from eisa._util.documents.document import Location, json_path
from eisa.isa.base import Model

T = TypeVar("T")


class Mark(Enum):
    """Why a setting is not honored."""

    UNUSED = "only tunes another simulator or its planner"
    UNSUPPORTED = "would change the outcome, and is refused unless it has its default value"


@dataclass(frozen=True)
class UnusedIf:
    """Marks a setting as unused when it has one of these values."""

    values: tuple[object, ...]


Unused = Annotated[T, Mark.UNUSED]
Unsupported = Annotated[T, Mark.UNSUPPORTED]


def marked(value: object, mark: Mark, location: Location = ()) -> Iterator[Location]:
    """The locations of the settings that were given and have this mark."""
    if isinstance(value, Model):
        for key, field in type(value).model_fields.items():
            given = getattr(value, key)
            idle = any(isinstance(each, UnusedIf) and given in each.values for each in field.metadata)
            if mark not in field.metadata and not (idle and mark is Mark.UNUSED):
                yield from marked(given, mark, (*location, key))
            elif key in value.model_fields_set and (mark is Mark.UNUSED or given != field.default):
                yield (*location, key)
    elif isinstance(value, dict | tuple):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from marked(each, mark, (*location, step))


def unused_paths(model: Model) -> tuple[str, ...]:
    """The paths of the settings that were given and have no effect here."""
    return tuple(json_path(location).removeprefix("$.") for location in marked(model, Mark.UNUSED))
