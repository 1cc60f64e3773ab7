"""Lowers what follows a segment's calls: each post-policy to a WAIT, and each validator to an OBSERVE."""

import math
from collections.abc import Iterable, Iterator

from eisa._util.documents import Location
from eisa.compiler.context import Context
from eisa.compiler.profile_binding import unknown
from eisa.compiler.steps import Step, check, pose_in
from eisa.compiler.targets import target_pose
from eisa.isa.annotations import Role
from eisa.isa.base import LARGEST
from eisa.isa.errors import Code
from eisa.isa.parameters import Observe, Wait
from eisa.isa.predicates import AllOf, Lifted, PoseIn, Predicate, Property
from eisa.isa.quantities import Angle, AngularSpeed, Duration, Length, Speed
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, Box, Position, Region3D, Tolerance
from eisa.program import (
    ArticulationJointPositionCfg,
    ObjectLiftedCfg,
    ObjectNearTargetCfg,
    ObjectRelativePositionCfg,
    ObjectUprightCfg,
    Segment,
)
from eisa.program.validators import ValidatorCfg

BASELINE = "baseline"
# The format counts control steps. These are its counts at its usual 25 Hz, so that no robot's rate changes them.
LEAST_WAIT = Duration(0.4)
SLOW_FOR = Duration(0.16)
PRESETS = {
    "rigid_object": (Speed(0.03), AngularSpeed(0.2), Duration(9.6)),
    "articulation": (Speed(0.02), AngularSpeed(0.1), Duration(4.8)),
}


def lower_post_policies(segment: Segment, context: Context) -> Iterator[Step]:
    """The steps of a segment's post-policies."""
    for index, cfg in enumerate(segment.post):
        location = (*segment.location, "post", index, "entity")
        entity = context.names.entity(cfg.entity, location)
        moving = [each for each in context.names.subtree(entity) if each.mobility != "fixed"]
        if not moving and all(each.mobility == "fixed" for each in context.names.lineage(entity)):
            cause = f"{cfg.entity!r} is fixed in the scene, so there is nothing to wait for"
            raise context.setup.program.document.error(location, cause, Code.PROGRAM)
        parts = [part.id for part in moving or [entity]]
        yield settle(f"post{index}", f"{cfg.kind} {entity.id}", "post_policy", parts, cfg.preset)


def settle(name: str, label: str, role: Role, entities: Iterable[str], preset: str = "rigid_object") -> Step:
    """The step that waits until the entities are at rest."""
    speed, spin, timeout = PRESETS[preset]
    slow = tuple(
        Property(entity=EntityRef(id=entity), key=key, maximum=maximum)
        for entity in entities
        for key, maximum in (("speed", speed), ("angular_speed", spin))
    )
    wait = Wait(until=AllOf(of=slow, hold_for=SLOW_FOR) if slow else None, duration=LEAST_WAIT)
    return Step(name, label, wait, role, {"timeout": timeout})


def segment_node(segment: Segment, name: str) -> str:
    """The node id of a step that belongs to a segment and to none of its calls."""
    return f"segment{segment.index}.{name}"


def lower_baseline(segment: Segment, context: Context) -> Iterator[Step]:
    """The step that notes where each object starts, if its lift is to be judged."""
    names = dict.fromkeys(
        context.names.entity(cfg.object, (*segment.location, "validators", index, "object")).id
        for index, cfg in enumerate(segment.validators)
        if isinstance(cfg, ObjectLiftedCfg)
    )
    if names:
        targets = tuple(EntityRef(id=name) for name in names)
        yield Step(BASELINE, f"observe {', '.join(names)}", Observe(targets=targets), "baseline")


def lower_validators(segment: Segment, context: Context) -> Iterator[Step]:
    """The steps of a segment's validators."""
    for index, cfg in enumerate(segment.validators):
        predicate = _predicate(cfg, (*segment.location, "validators", index), segment, context)
        label = f"{cfg.kind} {next(predicate.find(EntityRef)).id}"
        yield check(f"validator{index}", label, "validator", predicate, within_s=0)


def _predicate(cfg: ValidatorCfg, location: Location, segment: Segment, context: Context) -> Predicate:
    if isinstance(cfg, ArticulationJointPositionCfg):
        return _joint_in_range(cfg, location, context)
    entity = EntityRef(id=context.names.entity(cfg.object, (*location, "object")).id)
    match cfg:
        case ObjectNearTargetCfg():
            target = target_pose(context.setup.program, context.names, cfg.target, segment.iteration)
            tolerance = Tolerance(position=Length(cfg.position_tolerance))
            return PoseIn(subject=entity, pose=pose_in(target.frame, target.position, tolerance=tolerance))
        case ObjectLiftedCfg():
            return Lifted(entity=entity, height=Length(cfg.minimum_lift), since=segment_node(segment, BASELINE))
        case ObjectUprightCfg():
            return Property(entity=entity, key="tilt", maximum=Angle(math.radians(cfg.maximum_tilt_degrees)))
        case ObjectRelativePositionCfg():
            reference = context.names.entity(cfg.reference, (*location, "reference"))
            frame = (ENTITY if cfg.reference_frame == "parent" else ENTITY_ORIGIN) + reference.id
            size = Position.of(2 * (tolerance or LARGEST) for tolerance in cfg.position_tolerance)
            box = Box(center=Position.of(cfg.position_offset), size=size)
            return PoseIn(subject=entity, region=Region3D(frame=frame, value=box))


def _joint_in_range(cfg: ArticulationJointPositionCfg, location: Location, context: Context) -> Property:
    root = context.names.entity(cfg.articulation, (*location, "articulation"))
    joints = {
        joint.name.removeprefix(f"{root.id}/"): (part, joint)
        for part in context.names.subtree(root)
        for joint in part.joints
    }
    if (name := cfg.joint.removeprefix(f"{root.id}/")) not in joints:
        raise unknown(context.setup.program.document, (*location, "joint"), f"{root.id!r} has no joint", name, joints)
    part, joint = joints[name]
    unit = Length if joint.kind == "slide" else Angle
    low, high = (None if bound is None else unit(bound) for bound in (cfg.minimum_position, cfg.maximum_position))
    return Property(entity=EntityRef(id=part.id), key=f"joint/{joint.name}", minimum=low, maximum=high)
