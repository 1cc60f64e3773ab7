"""An idle executor's memory as JSON data, so that a trace may begin in the middle of a session.

A *component* is a part of the executor with state of its own, such as a controller. Its attributes are
either *values*, which are copied, or equipment, such as models and caches, which a fresh executor builds for itself.
Restoring imports nothing, and makes only containers and the value classes below, so a trace cannot run code.
"""

import base64
import math
import sys
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from typing import Any
from uuid import UUID

import numpy as np

from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.world import Manifest

COMPONENT_PACKAGE = "eisa.executor."
VALUE_PACKAGES = (
    COMPONENT_PACKAGE,
    "eisa.geometry.",
    "eisa.hardware.",
    "eisa.isa.",
    "eisa.planning.",
    "eisa.retarget.",
)
COLLECTIONS: dict[str, Any] = {each.__name__: each for each in (list, tuple, set, frozenset)}


class _Equipment(Exception):
    """Raised for a thing that is no value."""


def save(root: object) -> Callable[[], dict[str, Any]]:
    """Quickly copies what may change. The function that it gives does the slow part, on any thread and at any time.

    Its `attributes` go by path. A value that is no JSON scalar is `[index]` into `values`, where it stands once.
    """
    copies = {
        f"{path}/{name}": _detached(value)
        for path, component in _components(root).items()
        for name, value in vars(component).items()
    }
    return partial(_encoded, copies)


def _detached(value: Any) -> Any:
    """A copy of its mutable layers. What is in a tuple or a frozen class is never changed."""
    if isinstance(value, dict):
        return {key: _detached(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_detached, value))
    if isinstance(value, deque):
        return deque(map(_detached, value), value.maxlen)
    if isinstance(value, set | np.ndarray):
        return value.copy()
    declared = getattr(value, "__dataclass_params__", None)
    if declared and not declared.frozen and _is_value_class(type(value)):
        return _instance(type(value), [each for name, part in _fields_of(value) for each in (name, _detached(part))])
    return value


def _encoded(copies: dict[str, Any]) -> dict[str, Any]:
    encoder = _Encoder()
    attributes = {}
    for key, value in copies.items():
        count = len(encoder.values)
        try:
            attributes[key] = encoder.encode(value)
        except _Equipment:
            encoder.roll_back(count)
    return {"attributes": attributes, "values": encoder.values}


def restore(root: object, saved: dict[str, Any]) -> None:
    """Sets the saved values on a fresh executor. Raises `ValueError` if they are damaged, or name an unknown class."""
    components = _components(root)
    values = list[Any]()

    def resolve(item: Any) -> Any:
        return values[item[0]] if isinstance(item, list) else item

    try:
        for kind, *parts in saved["values"]:
            values.append(_build(kind, list(map(resolve, parts))))
        for key, item in saved["attributes"].items():
            path, _, name = key.rpartition("/")
            if (component := components.get(path)) is None or name not in vars(component):
                continue
            value = resolve(item)
            fresh = getattr(component, name)
            setattr(
                component, name, defaultdict(fresh.default_factory, value) if isinstance(fresh, defaultdict) else value
            )
    except (AttributeError, LookupError, TypeError) as fault:
        raise ValueError(f"{type(fault).__name__}: {fault}") from None


def _components(root: object) -> dict[str, object]:
    """Each component once, by its first path from the root. A dictionary of them adds its keys to the path."""
    found = {}
    seen = {id(root)}
    queue = deque([("", root)])
    while queue:
        path, component = queue.popleft()
        found[path] = component
        for name, value in vars(component).items():
            members = value.items() if isinstance(value, dict) else [("", value)]
            for key, member in members:
                if isinstance(key, str) and id(member) not in seen and _is_component(member):
                    seen.add(id(member))
                    queue.append((f"{path}/{name}{key and '.'}{key}", member))
    return found


def _is_component(thing: object) -> bool:
    kind = type(thing)
    return kind.__module__.startswith(COMPONENT_PACKAGE) and hasattr(thing, "__dict__") and not _is_value_class(kind)


def _is_value_class(kind: Any) -> bool:
    if not kind.__module__.startswith(VALUE_PACKAGES) or kind in (Manifest, CapabilityProfile):
        return False
    return is_dataclass(kind) or issubclass(kind, (tuple, Model, Enum))


class _Encoder:
    """Builds `values`, each of which is a kind and its parts, and refers only to those before it."""

    def __init__(self) -> None:
        self.values: list[list[Any]] = []
        self._indices: dict[int, int] = {}
        self._originals: list[object] = []  # kept alive, so that no id is used again
        self._open: set[int] = set()

    def encode(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        if (key := id(value)) not in self._indices:
            if key in self._open:  # it refers to itself
                raise _Equipment
            self._open.add(key)
            try:
                kind, parts = _taken_apart(value)
                self.values.append([kind, *map(self.encode, parts)])
            finally:
                self._open.remove(key)
            self._indices[key] = len(self._originals)
            self._originals.append(value)
        return [self._indices[key]]

    def roll_back(self, count: int) -> None:
        for value in self._originals[count:]:
            del self._indices[id(value)]
        del self.values[count:], self._originals[count:]


def _taken_apart(value: Any) -> tuple[str, list[Any]]:
    kind = type(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return "array", [value.dtype.str, base64.b64encode(value.tobytes()).decode(), *value.shape]
    if _is_value_class(kind):
        name = f"{kind.__module__}:{kind.__qualname__}"
        if isinstance(value, Model):
            return name, [value.model_dump_json(exclude_unset=True)]
        if isinstance(value, Enum):
            return name, [value.value]
        named = zip(kind._fields, value, strict=True) if isinstance(value, tuple) else _fields_of(value)
        return name, [each for pair in named for each in pair]
    if kind in COLLECTIONS.values():
        return kind.__name__, list(value)
    if isinstance(value, dict):
        return "dict", [each for pair in value.items() for each in pair]
    if isinstance(value, deque):
        return "deque", [value.maxlen, *value]
    if isinstance(value, float):
        return "float", [str(value)]
    if isinstance(value, np.generic):
        return "scalar", [value.item()]
    if isinstance(value, UUID):
        return "uuid", [value.hex]
    raise _Equipment


def _fields_of(value: Any) -> Any:
    return ((each.name, getattr(value, each.name)) for each in fields(value))


def _build(kind: str, parts: list[Any]) -> Any:
    match kind:
        case "array":
            return np.frombuffer(base64.b64decode(parts[1]), np.dtype(parts[0])).reshape(parts[2:]).copy()
        case "dict":
            return _paired(parts)
        case "deque":
            return deque(parts[1:], parts[0])
        case "float":
            return float(parts[0])
        case "scalar":
            return parts[0]
        case "uuid":
            return UUID(parts[0])
    if kind in COLLECTIONS:
        return COLLECTIONS[kind](parts)
    module, _, name = kind.partition(":")
    made: Any = getattr(sys.modules[module], name)
    if not (isinstance(made, type) and _is_value_class(made)):
        raise ValueError(f"{kind} is no value of an executor's")
    return _instance(made, parts)


def _instance(kind: Any, parts: list[Any]) -> Any:
    if issubclass(kind, Model):
        return kind.model_validate_json(parts[0])
    if issubclass(kind, Enum):
        return kind(parts[0])
    named = _paired(parts)
    if issubclass(kind, tuple):
        return kind(**named)
    instance = object.__new__(kind)
    for each in fields(kind):
        object.__setattr__(instance, each.name, named[each.name])
    return instance


def _paired(parts: list[Any]) -> dict[Any, Any]:
    return dict(zip(parts[::2], parts[1::2], strict=True))
