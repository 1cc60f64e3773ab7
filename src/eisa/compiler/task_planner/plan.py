"""A task plan: its calls as a program has them, and the scene that they should leave behind."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from eisa.compiler.steps import given
from eisa.compiler.task_planner.preconditions import opened_travel, posed
from eisa.geometry.posture import POSTURES
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.isa.orientation import Orientation
from eisa.isa.references import BOTH_HANDS
from eisa.program.calls import PRIMARY
from eisa.scene_graph.goals import DROP_M, Constraint, GoalPredicate
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.orientation import has_heading, is_oriented, oriented_pose

HOVER_M = 0.003
CALLS = {"hanging_from": "hang", "covering": "cover", "inserted_into": "insert"}
Data = dict[str, Any]


class PlannedCall(NamedTuple):
    """One call of a task plan. `point` is a spot that the task planner chose."""

    call: Data
    stage: int
    subject: str = ""
    target: str = ""
    point: Array | None = None


@dataclass
class TaskPlan:
    """The calls so far, with the scene as they should leave it and the poses that they refer to."""

    scene: SceneGraph
    constraints: tuple[Constraint, ...] = ()
    stage: int = 0
    entries: list[PlannedCall] = field(default_factory=list)
    targets: Data = field(default_factory=dict)
    _picked: set[str] = field(default_factory=set)

    def call(self, name: str, subject: str = "", **arguments: Any) -> None:
        """Adds a bundled registered call."""
        self.entries.append(PlannedCall(_registered(name, arguments), self.stage, subject))

    def pose(self, position: Array, quaternion_xyzw: Array) -> Data:
        """Adds a target, and returns the reference to it."""
        values = [{"position": rounded(position), "quaternion_xyzw": rounded(quaternion_xyzw)}]
        self.targets[name := f"spot{len(self.targets) + 1}"] = {"kind": "cyclic_pose", "values": values}
        return {"kind": "target_ref", "target": name}

    def grip(self, name: str) -> str | None:
        """The part by which the command has an object held."""
        return next((each.part for each in self.constraints if each[:2] == ("held_by", name)), None)

    def pick(self, name: str) -> None:
        """Adds a pick, unless the plan has the object in hand. The compiler skips that of one held at the start."""
        scene = self.scene
        if name not in self._picked:
            call: Data = {"kind": "pick", "object": name, **given(part=self.grip(name))}
            if Constraint("both_hands", name) in self.constraints:
                call["resources"] = {PRIMARY: BOTH_HANDS}
            self.entries.append(PlannedCall(call, self.stage, name))
        self._picked.add(name)
        scene.held.setdefault(name, "")
        scene.things[name] = replace(scene[name], support=None, container=None)

    def move(self, goal: GoalPredicate, point: Array | None = None, reference: str | None = None) -> None:
        """Adds the calls that bring an object to rest as `goal` says, at any `point`, which follows `reference`.

        No call both turns an object and takes a point, so with a point it keeps its way up.
        """
        scene = self.scene
        relation, name, target = goal[:3]
        turn = self._turn(goal) if point is None else None
        thing = scene[name]
        place = scene[target]
        middle = np.array([*place.center[:2], place.low[2] if relation == "inside" else place.high[2]])
        offset = (middle if point is None else point) - [*thing.center[:2], thing.low[2]]
        if goal.region:
            center = thing.pose.apply(np.array(thing.info.center_of_mass_m))
            offset = scene.footprint(goal.region).middle - [*center[:2], thing.low[2]]
        if relation == "covering" and place.mouth:
            offset[:2] = (place.mouth.center - thing.center)[:2]
        if turn and target == (thing.container or thing.support) and not goal.region:
            offset = np.zeros(3)
        named = goal.region or target
        origin = thing.pose.position + offset + UP * HOVER_M
        manner = self._manner(goal)
        self.pick(name)
        call = {"kind": "place", "object": name, relation: named, **manner}
        arguments: Data = {"object": name, "target": target}
        if turn:
            call = _turning(turn, arguments | {"target": named}, relation == "inside" and not goal.region)
        elif relation in CALLS:
            call = _registered(CALLS[relation], arguments | (manner if relation == "inserted_into" else {}))
        elif point is not None:
            arguments["offset"] = rounded(origin - scene[reference or target].pose.position)
            arguments |= given(reference=reference, inside=relation == "inside" or None)
            call = _registered("set_down", arguments | manner)
        self.entries.append(PlannedCall(call, self.stage, name, target, point))
        self._picked.discard(name)
        scene.held.pop(name, None)
        self.shift(name, offset)
        container = target if relation == "inside" else place.container
        scene.things[name] = replace(
            scene[name],
            pose=oriented_pose(name, turn, scene) if turn else scene[name].pose,
            support=target,
            container=container,
            seen=True,
            relation=relation,
            heading_known=bool(turn and has_heading(turn)),
        )

    def _turn(self, goal: GoalPredicate) -> Orientation | None:
        """The orientation that the call must give. Raises `Failure` if no call can, or not within the constraints."""
        name = goal.subject
        asked = goal.orientation
        if asked is None or (not has_heading(asked) and is_oriented(name, asked, self.scene)):
            return None
        if asked.turn is not None and (self.scene[name].relation or not self.scene[name].heading_known):
            cause = f"{name!r} would be moved as well as turned by an angle, and a move may turn it"
            raise Failure(Code.PHRASE, f"{cause}; say that in two commands", entity=name)
        if goal.relation == "inside" and self._manner(goal).get("max_drop") == 0:
            cause = f"{name!r} may fall a little when it is turned in {goal.object!r}"
            raise Failure(Code.PHRASE, f"{cause}; turn it first, and then lower it", entity=name)
        return asked

    def work(self, name: str, state: str) -> None:
        """Adds the call that makes a mechanism `open` or `closed`."""
        scene = self.scene
        travel = self.scene.travel(name)
        assert travel
        calls = ("turn_on", "turn_off") if name in scene.controls(name) else ("open", "close")
        if self.opens_fully(name, state) and travel.span:
            self.call("open", name, target=name, amount=1)
            position = travel.position(travel.span)
        else:
            self.call(calls[state != "open"], name, target=name)
            position = travel.position(opened_travel(travel) if state == "open" else 0)
        pose = posed(scene, name, position)
        self.shift(name, pose.position - scene[name].pose.position)
        scene.things[name] = replace(scene[name], pose=pose)
        scene.joints[travel.joint.name] = position

    def opens_fully(self, name: str, state: str) -> bool:
        """Whether the command has the mechanism opened to its stop."""
        return state == "open" and Constraint("fully_open", name) in self.constraints

    def _manner(self, goal: GoalPredicate) -> Data:
        """The arguments by which a call that sets the thing down keeps the constraints on it."""
        kinds = {each.kind for each in self.constraints if each.subject in ("", goal.subject)}
        manner: Data = {}
        if "lowered" in kinds:
            manner["max_drop"] = 0.0
        elif "may_fall" in kinds and goal.relation == "inside" and kinds.isdisjoint(POSTURES):
            manner["max_drop"] = DROP_M
        if goal.orientation or not kinds.isdisjoint(POSTURES):
            manner["keep_attitude"] = True
        return manner

    def shift(self, name: str, offset: Array) -> None:
        """Moves an entity in the scene, with all that it supports."""
        for each in (name, *self.scene.supported_objects(name)):
            self.scene.things[each] = self.scene[each].shifted(offset)


def _registered(name: str, arguments: Data) -> Data:
    return {"kind": "registered", "call_id": f"eisa.{name}", "arguments": arguments}


def _turning(orientation: Orientation, arguments: Data, inside: bool) -> Data:
    """The call that sets the held object down in this orientation."""
    arguments = arguments | given(inside=inside or None)
    attitude = orientation.attitude
    if orientation.turn is not None:
        return _registered("rotate", arguments | {"by": round(float(orientation.turn), 6)})
    if facing := orientation.facing:
        where = {"toward": facing.toward.id} if facing.toward else {"direction": list(facing.direction or ())}
        return _registered(
            "face", arguments | where | given(part=facing.part, away=facing.away or None, attitude=attitude)
        )
    if attitude == "upside_down":
        return _registered("stand", arguments | {"upside_down": True})
    return _registered({"standing": "stand", "lying": "lay", "turned_over": "turn_over"}[str(attitude)], arguments)


def rounded(values: Array) -> list[float]:
    """A vector as a program has it, to a tenth of a millimeter."""
    return [round(float(each), 4) + 0.0 for each in values]
