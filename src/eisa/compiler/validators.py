"""A segment's validators, each as an OBSERVE that must find its predicate true at once."""

import math
from collections.abc import Iterator

from eisa._util.documents import Location
from eisa.compiler.context import Context
from eisa.compiler.profile_binding import unknown
from eisa.compiler.steps import Step, check, pose_in
from eisa.isa.base import LARGEST
from eisa.isa.parameters import Observe
from eisa.isa.predicates import Lifted, PoseIn, Predicate, Property
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, WORLD, Box, Position, Region3D, Tolerance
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


def segment_node(segment: Segment, name: str) -> str:
    return f"segment{segment.index}.{name}"


def lower_baseline(segment: Segment, context: Context) -> Iterator[Step]:
    """Notes where each object starts, if its lift is to be judged."""
    names = dict.fromkeys(
        context.names.entity(cfg.object, (*segment.location, "validators", index, "object")).id
        for index, cfg in enumerate(segment.validators)
        if isinstance(cfg, ObjectLiftedCfg)
    )
    if names:
        targets = tuple(EntityRef(id=name) for name in names)
        yield Step(BASELINE, f"observe {', '.join(names)}", Observe(targets=targets), "baseline")


def lower_validators(segment: Segment, context: Context) -> Iterator[Step]:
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
            position = context.setup.program.pose(cfg.target, segment.iteration).position
            tolerance = Tolerance(position=Length(cfg.position_tolerance))
            return PoseIn(subject=entity, pose=pose_in(WORLD, position, tolerance=tolerance))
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
