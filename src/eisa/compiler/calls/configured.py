"""The Task Program format's own registered calls, which an integration configures."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from eisa.compiler.calls.joint_motion import move_joint
from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.calls.mechanisms import STILL_S, travel_of
from eisa.compiler.calls.push import LEAST_TOLERANCE_M, Pushing, push
from eisa.compiler.limits import closed_loop
from eisa.compiler.profile_binding import unknown
from eisa.compiler.steps import Step, check, pose_in
from eisa.compiler.transfers import AT_TOLERANCE
from eisa.deployment.lowerers import MoveHeldObjectLowerer, PourLowerer, PushObjectLowerer, SlideLowerer
from eisa.geometry.matrix import pose_of
from eisa.isa.base import Id, Model
from eisa.isa.contract import Policy
from eisa.isa.extents import cross
from eisa.isa.goals import PoseGoal
from eisa.isa.parameters import Carry, Handling, Wait
from eisa.isa.quantities import Duration
from eisa.isa.spatial import ENTITY
from eisa.robots.presets.options import PourOptions, PushObjectOptions, SlideOptions

C = TypeVar("C", bound=Model)


def _configured(lowerer: Lowerer[Any], kind: type[C]) -> C:
    if isinstance(found := lowerer.context.setup.lowerer(lowerer.call_id), kind):
        return found
    entry = f"an entry of kind {kind.model_fields['kind'].default}"
    raise lowerer.error(None, f"{lowerer.call_id} needs an integration with {entry} in registered_semantic_lowerers")


def _require(lowerer: Lowerer[Any], key: str, *allowed: str) -> None:
    if (name := getattr(lowerer.arguments, key)) not in allowed:
        document = lowerer.context.setup.program.document
        location = (*lowerer.call.location, "arguments", key)
        raise unknown(document, location, f"the integration does not allow the {key}", name, allowed)


class Sliding(Arguments):
    """The arguments of `simulation.articulation_link_slide`."""

    handle: Id


class Slide(Lowerer[Sliding]):
    """Pulls or pushes a slider by a set distance. The compiler sees no positions, so distances add up from closed."""

    call_id = "simulation.articulation_link_slide"
    schema = Sliding
    hand = "empty"
    skill = "slide"

    def steps(self) -> Iterator[Step]:
        config = _configured(self, SlideLowerer)
        context = self.context
        _require(self, "handle", config.link_entity_id)
        travel = travel_of(self, "handle")
        options = context.setup.options(self.call, SlideOptions)
        if travel.joint.kind != "slide":
            raise self.error("handle", f"{travel.entity.id!r} turns on a hinge; use eisa.open or eisa.close")
        pulls = options.direction == "pull"
        distance_m = options.translation_distance
        end_m = max(0, context.notes.get(travel.joint.name, 0) + (distance_m if pulls else -distance_m))
        if travel.span and end_m > travel.span + 1e-9:
            cause = f"this would pull {travel.entity.id!r} to {end_m:g} m, past the {travel.span:g} m that it can go"
            raise self.error("handle", cause)
        label = f"{options.direction} {travel.entity.id}"
        if pulls and travel.joint.name not in context.notes and context.setup.verified:
            yield check("start", f"{label} from closed", "effect_check", travel.near(0))
        context.notes[travel.joint.name] = end_m
        there = travel.near(end_m)
        steps = move_joint(self, label, travel, there, opening=pulls, approach_m=options.approach_distance)
        if config.target_pose_mode == "snapshot":
            frozen = Policy(**closed_loop(context.setup.preset(self.call)), on_target_motion="freeze_snapshot")
            steps = [replace(step, contract={"policy": frozen}) for step in steps]
        yield from steps
        yield from self.achieve(label, travel.entity.id, there, STILL_S)


class Moving(Arguments):
    """The arguments of `simulation.move_held_object`."""

    target: Id


class MoveHeldObject(Lowerer[Moving]):
    """Carries the held object to the pose that the integration gives."""

    call_id = "simulation.move_held_object"
    schema = Moving
    hand = "full"
    skill = "move_held_object"

    def wishes(self) -> dict[str, Any]:
        _require(self, "target", _configured(self, MoveHeldObjectLowerer).target_id)
        return {"next_goal": _held_pose(self)}

    def steps(self) -> Iterator[Step]:
        held = self.transfer.object
        goal = self.wishes()["next_goal"]
        later = (self.context.lowerers[use.index] for use in self.transfer.uses if use.index > self.call.index)
        carry = Carry(object=held, goal=goal, handling=Handling(prevent_spill=any(use.spills for use in later)))
        yield Step("carry", f"move {held.id} to {self.arguments.target}", carry)


def _held_pose(lowerer: Lowerer[Any], axis: tuple[float, ...] = (1, 0, 0), angle_rad: float = 0) -> PoseGoal:
    """The pose to which `move_held_object` takes the object, turned from there about an axis of its own."""
    config = lowerer.context.setup.lowerer(MoveHeldObject.call_id)
    assert isinstance(config, MoveHeldObjectLowerer)
    reference = lowerer.context.names.entity(config.reference_entity_id, lowerer.call.location)
    pose = pose_of(config.relative_pose)
    *v, w = pose.quaternion_xyzw
    u = [part * math.sin(angle_rad / 2) / math.hypot(*axis) for part in axis]
    cosine = math.cos(angle_rad / 2)
    vector = (w * b + cosine * a + c for a, b, c in zip(v, u, cross(v, u), strict=True))
    turned = (*vector, w * cosine - sum(a * b for a, b in zip(v, u, strict=True)))
    return PoseGoal(pose=pose_in(ENTITY + reference.id, pose.position_m, turned, tolerance=AT_TOLERANCE))


class Tipping(Arguments):
    """The arguments of `simulation.pour`."""

    object: Id


class Tip(Lowerer[Tipping]):
    """Tilts the held object and rights it. It names no destination, so the contents may end in any container."""

    call_id = "simulation.pour"
    schema = Tipping
    hand = "full"
    skill = "pour"
    pours = True

    def steps(self) -> Iterator[Step]:
        _require(self, "object", _configured(self, PourLowerer).object_id)
        held = self.transfer.object
        options = self.context.setup.options(self.call, PourOptions)
        earlier = [use.id for use in self.transfer.uses if use.index < self.call.index and use.id != self.call_id]
        if earlier[-1:] != [MoveHeldObject.call_id]:
            cause = f"{self.call_id} tilts where {MoveHeldObject.call_id} has left the object; call that first"
            raise self.error("object", cause)
        if not (axis := self.context.names.pour_axis(self.entity("object"))):
            raise self.error("object", f"{held.id!r} has no axis to tilt about; give its grasp an internal_axis")
        label = f"pour {held.id}"
        self.context.note_poured(held.id)
        yield Step("tilt", label, Carry(object=held, goal=_held_pose(self, axis, options.rotate_angle)))
        yield Step("dwell", label, Wait(duration=Duration(options.dwell_duration)))
        yield Step("right", label, Carry(object=held, goal=_held_pose(self)))


class Route(Arguments):
    """The arguments of `simulation.push_object`."""

    object: Id
    target: Id


class PushObject(Lowerer[Route]):
    """Pushes an object along one of the routes that the integration allows."""

    call_id = "simulation.push_object"
    schema = Route
    hand = "empty"
    skill = "push_object"

    def steps(self) -> Iterator[Step]:
        routes = _configured(self, PushObjectLowerer).routes
        given = self.arguments
        _require(self, "object", *(route.object_id for route in routes))
        _require(self, "target", *(route.target_entity_id for route in routes if route.object_id == given.object))
        options = self.context.setup.options(self.call, PushObjectOptions)
        tolerance_m = max(options.completion_tolerance, LEAST_TOLERANCE_M)
        wanted = Pushing(object=given.object, target=given.target, tolerance=tolerance_m)
        return push(self, wanted, options.approach_height, options.retract_height)
