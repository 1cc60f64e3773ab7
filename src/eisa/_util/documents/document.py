"""Plain data that knows the line of each value, so that any later check can point at it."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError

M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]
SHOWN_CHARACTERS = 60
SURROGATE = re.compile(r"[\ud800-\udfff]")


def scalar_fault(value: object) -> str | None:
    """Why a key or a value could not be written out again as JSON, if it could not."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"{value} is not a finite number"
    if isinstance(value, int) and value.bit_length() > 53:
        return "the number is too large: JSON holds whole numbers exactly only below 2^53"
    if isinstance(value, str) and SURROGATE.search(value):
        return f"{value[:SHOWN_CHARACTERS]!a} holds half of a unicode surrogate pair"
    return None if isinstance(value, str | int | float | None) else f"a {type(value).__name__} is not plain data"


def json_path(location: Location) -> str:
    """A location as a JSONPath, such as `$.nodes[2].opcode`."""
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)


@dataclass(frozen=True)
class Document:
    """Parsed data with its file, and the line of each location. Data built in Python has neither."""

    data: Any
    file: Path | None = None
    lines: Callable[[], Mapping[Location, int]] = dict

    def error(self, location: Location, cause: str, code: str = Code.SCHEMA) -> InputError:
        """An `InputError` at the line of a location, or of its nearest ancestor that has one."""
        lines = self.lines()
        line = next((lines[location[:n]] for n in range(len(location), -1, -1) if location[:n] in lines), None)
        return InputError(cause, code=code, file=self.file, line=line, path=json_path(location) if location else "")

    def parse(self, model: type[M], within: "tuple[Document, Location] | None" = None) -> M:
        """The data as a model, or an `InputError` for its first fault. `within` is its place in another document."""
        try:
            return model.model_validate(self.data)
        except ValidationError as invalid:
            fault = invalid.errors(include_url=False)[0]
        location = self._in_data(fault["loc"])
        if fault["type"] == "unknown_key":
            location += (fault["ctx"]["key"],)
        whole, start = within or (self, ())
        raise whole.error(start + location, _explain(fault), Code.UNIT if fault["type"] == "unit" else Code.SCHEMA)

    def _in_data(self, steps: Location) -> Location:
        """Drops the steps by which pydantic names a union's member, and a key that is missing."""
        value = self.data
        kept = []
        for index, step in enumerate(steps):
            if isinstance(value, dict) and step in value:
                is_tag = step in (value.get("type"), value.get("kind")) and (not index or steps[index - 1] != step)
                if is_tag:
                    continue
            elif not (isinstance(value, list) and isinstance(step, int) and step < len(value)):
                continue
            value = value[step]
            kept.append(step)
        return tuple(kept)


def _explain(fault: ErrorDetails) -> str:
    kind = fault["type"]
    context = fault.get("ctx", {})
    given = fault["input"]
    if kind == "missing":
        key = fault["loc"][-1]
        return f"the list has only {key} values, and needs more" if isinstance(key, int) else f"'{key}' is missing"
    if kind == "union_tag_not_found":
        return f"{context['discriminator']} is missing"
    if kind == "union_tag_invalid":
        valid = [tag.strip("'") for tag in context["expected_tags"].split(", ")]
        return f"unknown {context['discriminator'].strip(chr(39))} {context['tag']!r}; {suggest(context['tag'], valid)}"
    if kind == "value_error":
        return str(context["error"])
    if kind in ("unknown_key", "unit"):
        return fault["msg"]
    shapes = {"tuple_type": "a list", "model_type": "a mapping", "model_attributes_type": "a mapping"}
    wanted = f"expected {shapes[kind]}" if kind in shapes else fault["msg"].replace("Input should be", "expected")
    if isinstance(given, dict | list):
        return wanted.replace("Tuple", "the list").replace(" after validation", "")
    remedy = "; put it in quotes" if kind == "string_type" and given is not None else ""
    return f"{wanted}, not {repr(given)[:SHOWN_CHARACTERS] if given is not None else 'an empty value'}{remedy}"
