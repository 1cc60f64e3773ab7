"""Builds plain data from YAML's event stream.

A loader would finish the whole file before any limit could be checked, keep no lines, and honor tags.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode

from eisa._util.documents.document import Location, scalar_fault
from eisa.isa.errors import Code, InputError

CORE = "tag:yaml.org,2002:"
TYPED_SCALARS = {CORE + name for name in ("null", "bool", "int", "float")}  # a date stays text
MERGE = "<<"


class YamlBuilder:
    """Builds one YAML document within limits, and records in `lines` the line of each value."""

    def __init__(self, file: Path, max_depth: int, max_values: int) -> None:
        self.lines: dict[Location, int] = {}
        self._file = file
        self._max_depth = max_depth
        self._max_values = max_values
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, how many it holds, how deep it goes
        self._count = self._deepest = 0
        self._scalars = YAML(typ="safe", pure=True)  # apart from the parser, so that no directive changes 1.2's rules
        self._events: Iterator[Any] = iter(())

    def build(self, text: str) -> Any:
        """The data of the text. Raises `InputError` for bad syntax, a tag or a limit that is passed."""
        self._events = iter(YAML(typ="safe", pure=True).parse(text))
        try:
            next(self._events)
            start = next(self._events)
            if isinstance(start, events.StreamEndEvent):
                raise InputError("is empty", code=Code.SYNTAX, file=self._file)
            data = self._value(next(self._events), ())
            for event in self._events:
                if isinstance(event, events.NodeEvent) and getattr(event, "value", None) != "":
                    raise self._error(event, "a second document begins here; keep one in a file")
        except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # ruamel, on bad versions and escapes
            mark = getattr(error, "problem_mark", None)
            line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
            problem = str(getattr(error, "problem", None) or error).splitlines()[0]
            remedy = _remedy(problem, text)
            raise InputError(f"is not YAML: {problem}{remedy}", code=Code.SYNTAX, file=self._file, line=line) from None
        return data

    def locate(self, text: str) -> None:
        """Fills `lines` as far as the text can be read."""
        with suppress(InputError):
            self.build(text)

    def _error(self, event: Any, cause: str, code: str = Code.SYNTAX) -> InputError:
        return InputError(cause, code=code, file=self._file, line=event.start_mark.line + 1)

    def _spend(self, event: Any, values: int, depth: int) -> None:
        self._count += values
        self._deepest = max(self._deepest, depth)
        if self._count > self._max_values:
            raise self._error(event, f"holds more than {self._max_values:,} values, aliases expanded", Code.TOO_LARGE)
        if depth > self._max_depth:
            raise self._error(event, f"nests deeper than {self._max_depth} levels", Code.TOO_LARGE)

    def _value(self, event: Any, location: Location) -> Any:
        self.lines.setdefault(location, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names no anchor that is complete above it")
            value, count, height = self._anchors[event.anchor]
            self._spend(event, count, len(location) + height)
            return value
        if event.tag not in (None, CORE + "str"):
            raise self._error(event, f"the tag {event.tag} is not allowed: files hold plain data")
        before = self._count
        deepest = self._deepest
        self._deepest = 0
        self._spend(event, 1, len(location))
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*location, index)) for index, item in enumerate(self._children())]
        else:
            value = self._mapping(location)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._count - before, self._deepest - len(location))
        self._deepest = max(self._deepest, deepest)
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            key = self._scalar(event) if isinstance(event, events.ScalarEvent) else None
            if not isinstance(key, str):
                comma = "; if this is a decimal comma, write a point" if isinstance(key, int) and own else ""
                raise self._error(event, f"a key must be text; put it in quotes{comma}")
            first = self.lines.get((*location, key))
            self.lines[(*location, key)] = event.start_mark.line + 1
            if key in own:
                raise self._error(event, f"duplicate key {key!r}, first given on line {first}")
            own[key] = self._value(next(self._events), (*location, key))
        merged = own.pop(MERGE, [])
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise InputError("<< merges only mappings", file=self._file, line=self.lines[(*location, MERGE)])
            own = source | own
        return own

    def _scalar(self, event: Any) -> Any:
        tag = self._scalars.resolver.resolve(ScalarNode, event.value, event.implicit)
        value = event.value
        if not event.tag and str(tag) in TYPED_SCALARS:
            construct = self._scalars.constructor.yaml_constructors[str(tag)]
            try:
                value = construct(self._scalars.constructor, ScalarNode(tag, value))
            except ValueError:
                raise self._error(event, f"{event.value[:20]} cannot be read as a number") from None
        if fault := scalar_fault(value):
            raise self._error(event, fault, Code.SCHEMA)
        return value


def _remedy(problem: str, text: str) -> str:
    """The remedy for what pasting brings in, and the parser trips over without naming it."""
    if "'\\t'" in problem:
        return "; indent with spaces, not tabs"
    if "'`'" in problem:
        return "; remove the ``` lines of a code fence"
    if (index := text.find(":\N{NO-BREAK SPACE}")) >= 0:
        line = text.count("\n", 0, index) + 1
        return f"; line {line} has a no-break space after a colon, so type a plain one"
    return ""
