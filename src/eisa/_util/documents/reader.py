"""From a file's bytes to a `Document`, within stated limits."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from eisa._util.documents.document import Document, Location, scalar_fault
from eisa._util.documents.yaml_events import YamlBuilder
from eisa.isa.errors import Code, InputError

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """The most bytes, levels of nesting and values that a document may have."""

    size_bytes: int = 4 * MIB
    depth: int = 128
    values: int = 100_000  # counted with aliases expanded


PROGRAM_LIMITS = Limits()


def read_text(file: Path, size_bytes: int) -> str:
    """A UTF-8 file's text. Raises `InputError` if it cannot be read or is larger than `size_bytes`."""
    try:
        with file.open("rb") as stream:
            raw = stream.read(size_bytes + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', error)}", code=Code.FILE, file=file) from None
    if len(raw) > size_bytes:
        raise InputError(f"is over the limit of {size_bytes / MIB:g} MiB", code=Code.TOO_LARGE, file=file)
    return _decoded(raw, file)


def _decoded(raw: bytes, file: Path | None) -> str:
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 text; save it as UTF-8", code=Code.SYNTAX, file=file, line=line) from None


def read_document(file: Path, limits: Limits = PROGRAM_LIMITS) -> Document:
    """Reads JSON if the name ends in `.json`, and otherwise YAML 1.2."""
    text = read_text(file, limits.size_bytes)
    if file.suffix.lower() != ".json":
        builder = YamlBuilder(file, limits.depth, limits.values)
        return Document(builder.build(text), file, lambda: builder.lines)

    @cache
    def lines() -> dict[Location, int]:
        """JSON is YAML too, and only the slow parser knows lines, so it runs only when there is a fault to show."""
        builder = YamlBuilder(file, limits.depth, PROGRAM_LIMITS.values)
        builder.locate(text.replace("\t", " "))
        return builder.lines

    return _json_document(text, limits, file, lines)


def read_json(raw: bytes, limits: Limits) -> Document:
    """Parses a JSON message, under the rules for a file."""
    return _json_document(_decoded(raw, None), limits, None, dict)


def _json_document(text: str, limits: Limits, file: Path | None, lines: Callable[[], dict[Location, int]]) -> Document:
    try:
        document = Document(json.loads(text, object_pairs_hook=_Pairs.collect), file, lines)
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", code=Code.SYNTAX, file=file, line=error.lineno) from None
    except (RecursionError, ValueError):
        cause = f"nests deeper than {limits.depth} levels, or holds a number of thousands of digits"
        raise InputError(cause, code=Code.TOO_LARGE, file=file) from None
    check_plain(document, limits)
    return document


def as_document(source: str | Path | dict[str, Any] | Document) -> Document:
    """A file's content, or data built in Python under the same limits. A string is a path."""
    if isinstance(source, Document):
        return source
    if isinstance(source, str | Path):
        return read_document(Path(source))
    document = Document(source)
    check_plain(document)
    return document


class _Pairs(dict[str, Any]):
    """A JSON object in which a key stood twice."""

    repeated: str

    @classmethod
    def collect(cls, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen:
                marked = cls(seen)
                marked.repeated = key
                return marked
            seen[key] = value
        return seen


def check_plain(document: Document, limits: Limits = PROGRAM_LIMITS) -> None:
    """Refuses what JSON cannot hold, and what is past the limits. Data that contains itself is past them."""
    pending: list[tuple[Location, Any]] = [((), document.data)]
    count = 0
    while pending:
        location, value = pending.pop()
        count += 1
        if count > limits.values:
            raise InputError(f"holds more than {limits.values:,} values", code=Code.TOO_LARGE, file=document.file)
        if len(location) > limits.depth:
            raise document.error(location[:8], f"nests deeper than {limits.depth} levels", Code.TOO_LARGE)
        if isinstance(value, _Pairs):
            where = location if scalar_fault(value.repeated) else (*location, value.repeated)
            raise document.error(where, f"duplicate key {value.repeated!r}", Code.SYNTAX)
        if isinstance(value, dict):
            if strays := [key for key in value if not isinstance(key, str) or scalar_fault(key)]:
                raise document.error(location, f"the key {strays[0]!r} is not text")
            pending += [((*location, key), each) for key, each in value.items()]
        elif isinstance(value, list | tuple):
            pending += [((*location, index), each) for index, each in enumerate(value)]
        elif fault := scalar_fault(value):
            raise document.error(location, fault)
