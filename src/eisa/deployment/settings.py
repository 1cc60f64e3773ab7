"""Each setting is honoured, unused or unsupported. The last two are marked on its field, and found from there."""

import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, PrivateAttr

from eisa.documents import Document, Location, as_document
from eisa.documents.document import json_path
from eisa.isa.base import Integer, Model, Number, suggest
from eisa.program.calls import BUILT_IN_CALLS, REGISTERED_ID
from eisa.program.targets import LARGEST

T = TypeVar("T")
Source = str | Path | dict[str, Any] | Document


class Mark(Enum):
    UNUSED = "only tunes another simulator or its planner"
    UNSUPPORTED = "would change the outcome, and is refused unless it has its default value"


Unused = Annotated[T, Mark.UNUSED]
Unsupported = Annotated[T, Mark.UNSUPPORTED]
Count = Annotated[Integer, Field(ge=0, le=LARGEST)]
Amount = Annotated[Number, Field(ge=0, le=LARGEST)]


def _call_id(name: str) -> str:
    if name not in BUILT_IN_CALLS and not re.fullmatch(REGISTERED_ID, name):
        raise ValueError(f"unknown call {name!r}; {suggest(name, BUILT_IN_CALLS)}")
    return name


CallId = Annotated[str, AfterValidator(_call_id)]


def _marked(value: object, mark: Mark, location: Location = ()) -> Iterator[Location]:
    if isinstance(value, Model):
        for key, field in type(value).model_fields.items():
            given = getattr(value, key)
            if mark not in field.metadata:
                yield from _marked(given, mark, (*location, key))
            elif key in value.model_fields_set and (mark is Mark.UNUSED or given != field.default):
                yield (*location, key)
    elif isinstance(value, dict | tuple):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _marked(each, mark, (*location, step))


class Component(Model):
    """A whole file of settings, which remembers where each stood."""

    _document: Document = PrivateAttr(Document(None))

    @classmethod
    def load(cls, source: Source) -> Self:
        document = as_document(source)
        component = document.parse(cls)
        component._document = document
        return component

    @property
    def document(self) -> Document:
        return self._document

    @property
    def unused(self) -> tuple[str, ...]:
        """The paths of the settings that were given and have no effect here."""
        return tuple(json_path(location).removeprefix("$.") for location in _marked(self, Mark.UNUSED))

    @property
    def unsupported(self) -> tuple[Location, ...]:
        """The settings for which the compiler refuses this component."""
        return tuple(_marked(self, Mark.UNSUPPORTED))
