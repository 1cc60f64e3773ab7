"""What a success claims, read from the program without the compiler, and its check against the physics record."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import mujoco
import numpy as np
from ruamel.yaml import YAML

from eisa.bench.oracle.contact_work import JUDGES
from eisa.bench.oracle.covering import covers
from eisa.bench.oracle.mechanism import joints_of
from eisa.bench.oracle.orientation import CALLS as ORIENTING
from eisa.bench.oracle.orientation import misoriented
from eisa.bench.oracle.persistence import instabilities
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.placement import At, Spot, beside, in_region, lies, mishandled, region_named, stands
from eisa.bench.oracle.robot_body import falls
from eisa.bench.oracle.side_effects import FALL_M, Allowance, harm
from eisa.bench.oracle.two_hands import faults_of_carry

Pairs = Sequence[tuple[str, str]]
Call = dict[str, Any]
SETTING_DOWN = ("eisa.set_down", "eisa.cover", *ORIENTING)
RELEASING = (*SETTING_DOWN, "eisa.hang", "eisa.insert")
JOINT_CALLS = {"eisa.open", "eisa.close", "eisa.turn_on", "eisa.turn_off", "eisa.turn", "eisa.press", "eisa.screw"}


@dataclass(frozen=True)
class Claims:
    """The claims of a success: that these conditions hold and will last, and that nothing else was harmed.

    Attributes:
        on: Each thing with the body or region on which it rests. `inside`, `hanging` and `covering` are alike.
        at: Things let go at a pose.
        beside: Each thing, another, and the direction from that in the world's xy plane.
        held: Things that end in a hand.
        work: Registered calls, each as its id and its arguments.
        passed: Things that went from one hand to another.
        together: Things that are to be lifted with both hands. Whatever two hands lift, neither may leave in the air.
        upright: Things with the most tilt of their z axis, in degrees.
        visits: The places that things come near in turn, with how near.
        standing: Things whose long axis ends vertical. For `lying` it ends level.
        oriented: The calls that set a thing down turned.
        gently: Things that never fall freely.
        most_fall_m: For each thing that may fall more or less than 20 mm when it is let go, how far.
        moved: Further bodies that the task moves on purpose.
        set_aside: Whether the robot may carry other things out of its way, as for a sentence or with `may_set_aside`.
    """

    on: Pairs = ()
    inside: Pairs = ()
    hanging: Pairs = ()
    covering: Pairs = ()
    at: Sequence[At] = ()
    beside: Sequence[tuple[str, str, Sequence[float]]] = ()
    held: Sequence[str] = ()
    work: Sequence[tuple[str, dict[str, Any]]] = ()
    passed: Sequence[str] = ()
    together: Sequence[str] = ()
    upright: Sequence[tuple[str, float]] = ()
    visits: Sequence[tuple[str, Spot, float]] = ()
    standing: Sequence[str] = ()
    lying: Sequence[str] = ()
    oriented: Sequence[Call] = ()
    gently: Sequence[str] = ()
    most_fall_m: Mapping[str, float] = field(default_factory=dict)
    untouched: Sequence[str] = ()
    max_speed: float = math.inf
    moved: Sequence[str] = ()
    set_aside: bool = True

    @classmethod
    def of(cls, program: Path | Mapping[str, Any]) -> Self:
        """Reads the claims of a program. The last call on each object and target decides its final state."""
        tree = YAML(typ="safe").load(program) if isinstance(program, Path) else program
        steps = _resolved(_unrolled(tree["program"]), tree.get("targets", {}))
        last = {name: call for call in steps if (name := _moved_by(call))}

        def ending_with(*kinds: str) -> list[tuple[str, Call]]:
            return [(name, call) for name, call in last.items() if call["kind"] in kinds]

        def of_kind(*kinds: str) -> list[Call]:
            return [call for call in steps if call["kind"] in kinds]

        def moved_after(call: Call) -> list[str]:
            return [name for name, other in last.items() if other["step"] > call["step"]]

        placed = ending_with("place", "hand_over")
        set_down = ending_with(*SETTING_DOWN)
        work = [call for _, call in ending_with(*JUDGES)] + of_kind("eisa.pour", "eisa.wipe")
        return cls(
            on=[(name, call["on"]) for name, call in placed if "on" in call]
            + [(name, call["target"]) for name, call in set_down if not call.get("inside")],
            inside=[(name, call["inside"]) for name, call in placed if "inside" in call]
            + [(name, call["target"]) for name, call in set_down if call.get("inside")],
            hanging=[(name, call["target"]) for name, call in ending_with("eisa.hang")],
            covering=[(name, call["target"]) for name, call in ending_with("eisa.cover")],
            at=[
                At(name, call["spot"].position, call["xyzw"], moved_after(call), call["spot"].relative_to)
                for name, call in placed
                if "spot" in call
            ],
            oriented=[call for _, call in ending_with(*ORIENTING)],
            held=[name for name, _ in ending_with("pick")],
            work=[(call["kind"], call) for call in work],
            passed=[call["object"] for call in of_kind("hand_over")],
            together=[call["object"] for call in of_kind("pick") if "both_hands" in call.get("resources", {}).values()],
            upright=[(call["object"], call.get("maximum_tilt_degrees", 45)) for call in of_kind("object_upright")],
            visits=[
                (call["object"], call["spot"], call.get("position_tolerance", 0.03))
                for call in of_kind("object_near_target")
            ],
            most_fall_m={name: call["max_drop"] for name, call in placed + set_down if "max_drop" in call},
            moved=list(last),
            set_aside=tree.get("may_set_aside", False),
        )

    @property
    def placed(self) -> list[str]:
        """The things that are set down on, in or beside another."""
        return list(dict.fromkeys([name for name, _ in (*self.on, *self.inside)] + [near[0] for near in self.beside]))

    def record(self, run: Path) -> Record:
        """Replays the physics record in this run folder, sampling the contacts that these claims need."""
        return Record(run, [(given["tool"], given["target"]) for name, given in self.work if name == "eisa.wipe"])

    def faults(self, run: Path | Record) -> list[str]:
        """The claims that the physics contradicts, in words. Empty if the success is true."""
        record = run if isinstance(run, Record) else self.record(run)
        allowance = self._allowance(record)
        pressed = _bodies(record, (given["target"] for name, given in self.work if name == "eisa.press"))
        return [
            *([] if record.replays else ["the controls do not reproduce the run"]),
            *falls(record.model, record.robot_bodies, record.start, record.data, record.track),
            *self._effects(record),
            *self._constraints(record),
            *self._missed_visits(record),
            *(fault for name, given in self.work for fault in JUDGES[name](record, **given)),
            *instabilities(record, allowance.moved, pressed),
            *harm(record, allowance),
            *self._manner(record),
        ]

    def _effects(self, record: Record) -> Iterator[str]:
        for word, pairs, holds in (("on", self.on, record.on), ("inside", self.inside, record.inside)):
            for name, other in pairs:
                site = region_named(record.model, other)
                if not (holds(name, other) if site is None else in_region(record, name, site)):
                    yield f"{name} is not {word} {other}"
        for name, other in self.hanging:
            if not record.hanging(name, other):
                yield f"{name} does not hang from {other}"
        yield from (f"{lid} does not close {pot}" for lid, pot in self.covering if not covers(record, lid, pot))
        for claim in self.at:
            yield from claim.faults(record)
        for name, other, direction in self.beside:
            if not beside(record, name, other, direction):
                yield f"{name} is not beside {other}, toward {list(direction)}"
        yield from (f"{name} is not held" for name in self.held if not record.in_hand(name))

    def _constraints(self, record: Record) -> Iterator[str]:
        hands = {name: set(record.arms_that_touched(record.geoms(name))) for name in (*self.passed, *self.untouched)}
        if record.arms_touched:
            yield "two arms touched"
        yield from (f"{name} was not in two hands" for name in self.passed if len(hands[name] - {0}) < 2)
        for name in dict.fromkeys([*self.together, *self.placed, *self.held]):
            yield from faults_of_carry(record, name, required=name in self.together)
        yield from (f"{name} was touched" for name in self.untouched if hands[name])
        if (speed := record.peak_speed()) > self.max_speed:
            yield f"the tool reached {speed:.4f} m/s"

    def _manner(self, record: Record) -> Iterator[str]:
        yield from (f"{name} is not upright" for name, most in self.upright if _tilt_degrees(record, name) > most)
        yield from (f"{name} is not standing" for name in self.standing if not stands(record, name))
        yield from (f"{name} is not lying" for name in self.lying if not lies(record, name))
        yield from (fault for call in self.oriented for fault in misoriented(record, call))
        for name in dict.fromkeys([*self.placed, *self.gently, *self.most_fall_m]):
            yield from mishandled(record, name, self._most_fall_m(name), name in self.gently)

    def _most_fall_m(self, name: str) -> float:
        """How far an object may fall: its own limit or its support's. There is none for a release at a pose."""
        limits = {claim.name: math.inf for claim in self.at} | dict(self.most_fall_m)
        supports = [other for thing, other in (*self.on, *self.inside) if thing == name and other in limits]
        return max([limits.get(name, FALL_M), *(limits[other] for other in supports)])

    def _missed_visits(self, record: Record) -> Iterator[str]:
        step = 0
        for index, (name, spot, within_m) in enumerate(self.visits, 1):
            place = spot.in_world(record.model, record.data)
            first = joints_of(record, name)[0].address
            near = np.linalg.norm(record.track[step:, first : first + 3] - place, axis=1) <= within_m
            if not (near[-1] if index == len(self.visits) else near.any()):
                yield f"{name} did not come to {list(spot.position)}"
            step += int(near.argmax())

    def _allowance(self, record: Record) -> Allowance:
        names = [*self.moved, *self.placed, *self.held, *self.passed, *self.standing, *self.lying]
        names += [name for name, _ in self.hanging] + [claim.name for claim in self.at]
        for call_id, given in self.work:
            names += [given[key] for key in ("object", "tool") if key in given]
            names += [given["target"]] if call_id in JOINT_CALLS else []
        pours = [(given["object"], given["target"]) for name, given in self.work if name == "eisa.pour"]
        return Allowance(
            moved=_bodies(record, names),
            supports=_bodies(record, (other for _, other in (*self.on, *self.inside, *pours))),
            poured={record.model.body(source).id: record.model.body(vessel).id for source, vessel in pours},
            set_aside=self.set_aside,
        )


def _bodies(record: Record, names: Iterable[str]) -> set[int]:
    """The moving bodies that these names stand for. A region stands for none."""
    known = (name for name in names if mujoco.mj_name2id(record.model, mujoco.mjtObj.mjOBJ_BODY, name) >= 0)
    return {joint.body for name in known for joint in joints_of(record, name)}


def _tilt_degrees(record: Record, name: str) -> float:
    return math.degrees(math.acos(min(1, record.data.body(name).xmat[8])))


def _moved_by(call: Call) -> str | None:
    """The thing whose final state this call decides."""
    if call["kind"] in ("pick", "place", "hand_over", *RELEASING, "eisa.push"):
        return str(call["object"])
    return str(call["target"]) if call["kind"] in JOINT_CALLS else None


def _resolved(nodes: Iterable[Call], targets: Mapping[str, Any]) -> list[Call]:
    """The nodes with their defaults filled in: a call's id as its kind, the held object, a target pose, an angle."""
    steps: list[Call] = []
    in_hand = ""
    angles = dict[str, float]()
    for step, node in enumerate(nodes):
        call: Call = node | {"step": step}
        if call["kind"] == "registered":
            call |= {"kind": call["call_id"], **call.get("arguments", {})}
        kind = call["kind"]
        if kind == "pick":
            in_hand = call["object"]
        elif kind in (*RELEASING, "eisa.pour"):
            call.setdefault("object", in_hand)
        elif kind in ("eisa.wipe", "eisa.screw"):
            call.setdefault("tool", in_hand)
        elif kind == "eisa.turn":
            start = call.get("start", angles.get(call["target"], 0))
            call.setdefault("to", start + call.get("by", 0))
            angles[call["target"]] = call["to"]
        elif kind == "object_near_target":
            call["spot"], call["xyzw"] = _pose(targets[call["target"]], call["turn"])
        if reference := call.get("at") or call.get("final_target"):
            call["spot"], call["xyzw"] = _pose(targets[reference["target"]], call["turn"])
        if kind == "eisa.push" and isinstance(call["target"], dict):
            call["target"] = _pose(targets[call["target"]["target"]], call["turn"])[0]
        if kind in ORIENTING:
            call["moved_before"] = (
                sum(each["kind"] == "pick" and each["object"] == call["object"] for each in steps) > 1
            )
        steps.append(call)
    return steps


def _pose(target: Mapping[str, Any], turn: int) -> tuple[Spot, list[float]]:
    """A target's position and xyzw quaternion in this iteration of its loop."""
    pose = target["values"][turn % len(target["values"])]
    spot = Spot(list(pose["position"]), target.get("relative_to"))
    return spot, list(pose.get("quaternion_xyzw") or np.roll(pose["quaternion_wxyz"], -1))


def _unrolled(node: object, turn: int = 0) -> Iterator[Call]:
    """Each mapping that has a kind, in order, with the iteration of the loop that it is in."""
    if isinstance(node, dict) and "kind" in node:
        yield node | {"turn": turn}
    if isinstance(node, dict) and node.get("kind") == "repeat":
        for iteration in range(node["count"]):
            yield from _unrolled(node["body"], iteration)
    else:
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from _unrolled(child, turn)
