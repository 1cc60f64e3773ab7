"""What the files of a deployment share."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, PrivateAttr

from eisa._util.documents import Document, as_document
from eisa._util.documents.field_support import unused_paths
from eisa.isa.base import Model, suggest
from eisa.program.calls import BUILT_IN_CALLS, REGISTERED_ID

Source = str | Path | dict[str, Any] | Document


def _call_id(name: str) -> str:
    if name not in BUILT_IN_CALLS and not re.fullmatch(REGISTERED_ID, name):
        raise ValueError(f"unknown call {name!r}; {suggest(name, BUILT_IN_CALLS)}")
    return name


CallId = Annotated[str, AfterValidator(_call_id)]


class Component(Model):
    """A whole file of settings, which remembers the line of each."""

    _document: Document = PrivateAttr(Document(None))

    @classmethod
    def load(cls, source: Source) -> Self:
        """Reads and validates a file, or data built in Python. Raises `InputError`."""
        document = as_document(source)
        component = document.parse(cls)
        component._document = document
        return component

    @property
    def document(self) -> Document:
        """The document that it was read from, for errors that point at a line."""
        return self._document

    @property
    def unused(self) -> tuple[str, ...]:
        """The paths of the settings that were given and have no effect here."""
        return unused_paths(self)
