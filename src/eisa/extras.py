"""The optional parts of the package."""

from collections.abc import Iterator
from contextlib import contextmanager

from eisa.isa.errors import Code, InputError


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the imports that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as missing:
        if not missing.name or missing.name.startswith("eisa"):
            raise
        cause = f"{missing.name} is not installed; in eisa's folder, run: pip install '.[{name}]'"
        raise InputError(cause, code=Code.FEATURE) from None
