"""Where a replay first departs from its trace."""

from typing import Any

from pydantic import JsonValue

from eisa.isa.base import Model


class Difference(Model):
    """A value that differs in a replay. `where` is as `command.joints.arm.position[2]`; `time_s` is the trace's."""

    time_s: float
    where: str
    recorded: JsonValue
    replayed: JsonValue

    def __str__(self) -> str:
        return f"at {self.time_s:g} s, {self.where} was {self.recorded!r:.200} and is now {self.replayed!r:.200}"


def first_difference(time_s: float, where: str, recorded: Any, replayed: Any) -> Difference | None:
    """The first difference between two pieces of JSON data, at the deepest place that both have."""
    if recorded == replayed or (recorded != recorded and replayed != replayed):
        return None
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        parts = [(f"{where}.{key}", recorded.get(key), replayed.get(key)) for key in recorded | replayed]
    elif isinstance(recorded, list) and isinstance(replayed, list) and len(recorded) == len(replayed):
        parts = [(f"{where}[{index}]", *pair) for index, pair in enumerate(zip(recorded, replayed, strict=True))]
    else:
        return Difference(time_s=time_s, where=where, recorded=recorded, replayed=replayed)
    return next(filter(None, (first_difference(time_s, *part) for part in parts)), None)
