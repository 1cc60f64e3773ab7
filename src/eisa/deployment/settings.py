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
        return unused_paths(self)
