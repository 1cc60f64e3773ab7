"""From a file, plain data or Python objects to a `Program`."""

from pathlib import Path
from typing import Any

from eisa.documents import Document, as_document
from eisa.program.expansion import Program, expand
from eisa.program.structure import check_structure
from eisa.program.tree import TaskProgramCfg


def load_program(source: str | Path | dict[str, Any] | Document | TaskProgramCfg) -> Program:
    """Raises `InputError` for a fault of form, limits, nesting or target names. A string is a path."""
    if isinstance(source, TaskProgramCfg):
        cfg, document = source, Document(source)
    else:
        document = as_document(source)
        cfg = document.parse(TaskProgramCfg)
    check_structure(cfg, document)
    return Program(cfg, document, tuple(expand(cfg)))
