"""What a success claims, read from the program's file without the compiler, and what the physics says to that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from ruamel.yaml import YAML

from eisa.bench.physics import Record
from eisa.bench.work import JUDGES

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Claims:
    """`work` has registered calls, each as its id and its arguments. `passed` went from one hand to another.

    `upright` has the most tilt in degrees, and `visits` the places that things come near in turn, with how near.
    """

    on: Pairs = ()
    inside: Pairs = ()
    hanging: Pairs = ()
    work: Sequence[tuple[str, dict[str, Any]]] = ()
    passed: Sequence[str] = ()
    upright: Sequence[tuple[str, float]] = ()
    visits: Sequence[tuple[str, Sequence[float], float]] = ()
    untouched: Sequence[str] = ()
    max_speed: float = math.inf

    @classmethod
    def of(cls, program: Path) -> Self:
        """The last word on each object and target counts."""
        tree = YAML(typ="safe").load(program)
        steps = list(_unrolled(tree["program"]))

        def of_kind(*kinds: str) -> list[dict[str, Any]]:
            return [each for each in steps if each["kind"] in kinds]

        def place(name: str, turn: int) -> Sequence[float]:
            values = tree["targets"][name]["values"]
            return list(values[turn % len(values)]["position"])

        placed = {call["object"]: call for call in of_kind("hand_over", "place")}
        calls = [(call["call_id"], call["arguments"]) for call in of_kind("registered")]
        hung = (call["object"] for call in of_kind("pick") if call["object"] not in placed)
        return cls(
            on=[(name, call["on"]) for name, call in placed.items() if "on" in call],
            inside=[(name, call["inside"]) for name, call in placed.items() if "inside" in call],
            hanging=list(zip(hung, (given["target"] for name, given in calls if name == "eisa.hang"), strict=False)),
            work=list({given["target"]: (name, given) for name, given in calls if name in JUDGES}.values()),
            passed=[call["object"] for call in of_kind("hand_over")],
            upright=[(each["object"], each["maximum_tilt_degrees"]) for each in of_kind("object_upright")],
            visits=[
                (each["object"], place(each["target"], each["turn"]), each["position_tolerance"])
                for each in of_kind("object_near_target")
            ],
        )

    def record(self, run: Path) -> Record:
        return Record(run, [(given["tool"], given["target"]) for name, given in self.work if name == "eisa.wipe"])

    def faults(self, run: Path | Record) -> list[str]:
        """None, if the physics bears out each claim."""
        record = run if isinstance(run, Record) else self.record(run)
        hands = {name: len(record.arms_that_touched(record.geoms(name))) for name in (*self.passed, *self.untouched)}
        speed = record.peak_speed()
        return [
            *(["the controls do not reproduce the run"] * (not record.replays)),
            *(f"{name} is not on {other}" for name, other in self.on if not record.on(name, other)),
            *(f"{name} is not inside {other}" for name, other in self.inside if not record.inside(name, other)),
            *(f"{name} does not hang from {other}" for name, other in self.hanging if not record.hanging(name, other)),
            *(["two arms touched"] * record.arms_touched),
            *(f"{name} was not in two hands" for name in self.passed if hands[name] < 2),
            *(f"{name} was touched" for name in self.untouched if hands[name]),
            *(f"{name} is not upright" for name, most in self.upright if _tilt_degrees(record, name) > most),
            *self._missed(record),
            *([f"the tool reached {speed:.4f} m/s"] * (speed > self.max_speed)),
            *(fault for name, given in self.work for fault in JUDGES[name](record, **given)),
        ]

    def _missed(self, record: Record) -> Iterator[str]:
        step = 0
        for index, (name, place, within_m) in enumerate(self.visits, 1):
            first = record.joints(name)[0].qposadr[0]
            near = np.linalg.norm(record.track[step:, first : first + 3] - place, axis=1) <= within_m
            if not (near[-1] if index == len(self.visits) else near.any()):
                yield f"{name} did not come to {place}"
            step += int(near.argmax())


def _tilt_degrees(record: Record, name: str) -> float:
    return math.degrees(math.acos(min(1, record.data.body(name).xmat[8])))


def _unrolled(node: object, turn: int = 0) -> Iterator[dict[str, Any]]:
    """Each mapping that has a kind, in order, with the turn of the loop that it is in."""
    if isinstance(node, dict) and "kind" in node:
        yield node | {"turn": turn}
    if isinstance(node, dict) and node.get("kind") == "repeat":
        for each in range(node["count"]):
            yield from _unrolled(node["body"], each)
    else:
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from _unrolled(child, turn)
