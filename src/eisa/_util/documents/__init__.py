"""The one reader of the YAML 1.2 and JSON files that users write."""

from eisa._util.documents.document import Document, Location
from eisa._util.documents.reader import (
    PROGRAM_LIMITS,
    Limits,
    as_document,
    check_plain,
    read_document,
    read_json,
    read_text,
)

__all__ = [
    "PROGRAM_LIMITS",
    "Document",
    "Limits",
    "Location",
    "as_document",
    "check_plain",
    "read_document",
    "read_json",
    "read_text",
]
