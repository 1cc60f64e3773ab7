"""From a file, plain data or Python objects to a `Program`."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from eisa._util.documents import PROGRAM_LIMITS, Document, as_document, read_document, read_text
from eisa.program.expansion import Program, expand
from eisa.program.structure import check_structure
from eisa.program.tree import TaskProgramCfg


def load_program(source: str | Path | dict[str, Any] | Document | TaskProgramCfg) -> Program:
    """Loads a program. A string is a path. Raises `InputError` for a fault of form, limits, nesting or targets."""
    if isinstance(source, str | Path):
        return _read(Path(source), read_text(Path(source), PROGRAM_LIMITS.size_bytes))
    if isinstance(source, TaskProgramCfg):
        cfg = source
        document = Document(source)
    else:
        document = as_document(source)
        cfg = document.parse(TaskProgramCfg)
    check_structure(cfg, document)
    return Program(cfg, document, tuple(expand(cfg)))


@lru_cache(maxsize=16)
def _read(file: Path, text: str) -> Program:
    """Loads a file once for each text that it has, and not for each episode."""
    return load_program(read_document(file))
