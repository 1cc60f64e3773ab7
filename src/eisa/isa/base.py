"""The frozen model under every file format and message, and its leaf types."""

import difflib
import hashlib
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Annotated, Any, Self, TypeVar, cast
from unicodedata import normalize

import rfc8785
from pydantic import AfterValidator, AllowInfNan, BaseModel, ConfigDict, Field, JsonValue, Strict, model_validator
from pydantic_core import PydanticCustomError

T = TypeVar("T")
NAMES_LISTED = 12


def _trimmed(text: str) -> str:
    if not text or text != text.strip():
        raise ValueError(f"{text!r} is no id: it must be non-empty, with no space at either end")
    return text


Id = Annotated[str, Field(max_length=1024), AfterValidator(_trimmed)]
Number = Annotated[float, Strict(), AllowInfNan(False)]  # strict, so that neither true nor "1" is a number
Integer = Annotated[int, Strict(), Field(gt=-(2**53), lt=2**53)]  # what JSON carries exactly
Flag = Annotated[bool, Strict()]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Triple = tuple[Number, Number, Number]

LARGEST = 1_000_000  # meters, radians or seconds: past any real use, and safe to do sums with
Bounded = Annotated[Number, Field(ge=-LARGEST, le=LARGEST)]
Extent = Annotated[Number, Field(gt=0, le=LARGEST)]
Amount = Annotated[Number, Field(ge=0, le=LARGEST)]
Count = Annotated[Integer, Field(ge=0, le=LARGEST)]
Point = tuple[Bounded, Bounded, Bounded]


def _canonical(data: dict[str, JsonValue]) -> dict[str, JsonValue]:
    try:
        rfc8785.dumps(data)
    except rfc8785.CanonicalizationError as fault:
        raise ValueError(f"JSON cannot carry this exactly ({fault}); give it as a string") from None
    return data


JsonObject = Annotated[dict[str, JsonValue], AfterValidator(_canonical)]  # a user's own data, which goes into a digest


def digest_of(content: bytes) -> str:
    """The SHA-256 of the bytes, as `sha256:` and hex digits."""
    return "sha256:" + hashlib.sha256(content).hexdigest()


def suggest(name: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid ones, or else the first few."""
    names = sorted(set(valid))
    if twins := [each for each in names if each != name and normalize("NFC", each) == normalize("NFC", name)]:
        return f"its accents are encoded in two ways, {name!a} and {twins[0]!a}; copy it from one file to the other"
    folded = {name.casefold(): name for name in names}
    if near := difflib.get_close_matches(name.casefold()[:100], folded):
        return "did you mean " + " or ".join(repr(folded[each]) for each in near) + "?"
    more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
    return "valid: " + ", ".join(names[:NAMES_LISTED]) + more if names else "there are none"


@cache
def _keys(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(model.model_fields)


@cache
def _last_first(kind: type) -> tuple[str, ...]:
    """The fields of a model, or none. Cached, since pydantic is slow to tell either."""
    return tuple(reversed(kind.model_fields)) if issubclass(kind, Model) else ()


class Model(BaseModel):
    """The base of every message and file format: immutable, and closed to unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        keys = _keys(cls)
        if not keys.issuperset(data) and cls.model_config["extra"] == "forbid":
            key = str(next(key for key in data if key not in keys))
            context = {"key": key, "hint": suggest(key, keys)}
            raise PydanticCustomError("unknown_key", "unknown key '{key}'; {hint}", context)
        if "type" in keys and "type" not in data and not cls.model_fields["type"].is_required():
            return {**data, "type": cls.model_fields["type"].default}  # a union's tag must survive a brief dump
        return data

    def to_wire(self, *, brief: bool = False) -> dict[str, Any]:
        """Plain JSON data. `brief` leaves out the defaults that the author left out."""
        return self.model_dump(mode="json", exclude_none=True, exclude_unset=brief)

    def digest(self) -> str:
        """A hash of the content that ignores key order, spelled-out defaults and the choice of units."""
        return digest_of(rfc8785.dumps(self.to_wire()))

    def find(self, kind: type[T]) -> Iterator[T]:
        """Every value of one type, at any depth."""
        pending: list[Any] = [self]
        while pending:
            value = pending.pop()
            if isinstance(value, kind):
                yield value
            if isinstance(value, tuple):
                pending += reversed(value)
            elif keys := _last_first(value.__class__):
                pending += [each for key in keys if (each := getattr(value, key)) is not None]

    def rewritten(self, rewrite: "Callable[[Model], Model]") -> Self:
        """A copy with each model at any depth, the innermost first, replaced by what `rewrite` makes of it."""

        def visit(value: Any) -> Any:
            if isinstance(value, tuple):
                parts = tuple(map(visit, value))
                return value if all(map(operator.is_, parts, value)) else parts
            if not isinstance(value, Model):
                return value
            changes = {key: new for key, old in value if (new := visit(old)) is not old}
            return rewrite(value.model_copy(update=changes) if changes else value)

        return cast(Self, visit(self))
