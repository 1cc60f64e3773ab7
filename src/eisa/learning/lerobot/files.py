"""Reads LeRobot's JSON files."""

import json
from pathlib import Path
from typing import TypeVar

from eisa._util.documents import Document
from eisa._util.documents.reader import MIB, read_text
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError

M = TypeVar("M", bound=Model)
MOST_BYTES = 64 * MIB


def read_fields(file: Path, model: type[M]) -> M:
    """The fields that a model names. The rest may be anything that Python writes, such as `Infinity`."""
    try:
        data = json.loads(read_text(file, MOST_BYTES))
    except (ValueError, RecursionError) as fault:
        raise InputError(f"is not JSON: {fault}", code=Code.SYNTAX, file=file) from None
    return Document(data, file).parse(model)
