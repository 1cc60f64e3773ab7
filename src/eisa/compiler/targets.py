"""A program's named poses, in the frames that they are given in."""

from typing import NamedTuple

from eisa.compiler.name_resolution import NameResolver
from eisa.isa.spatial import ENTITY, WORLD
from eisa.program import Program


class TargetPose(NamedTuple):
    """A target's value in one round of a repeat."""

    frame: str
    position: tuple[float, ...]
    xyzw: tuple[float, ...]


def target_pose(program: Program, names: NameResolver, target: str, iteration: int) -> TargetPose:
    """The pose of a target. One that is relative to a region counts from its floor, along the axes of its owner."""
    pose = program.pose(target, iteration)
    reference = program.cfg.targets[target].relative_to
    if reference is None:
        return TargetPose(WORLD, pose.position, pose.xyzw)
    location = ("targets", target, "relative_to")
    if region := names.region(reference, location):
        position = tuple(floor + offset for floor, offset in zip(region.floor_m, pose.position, strict=True))
        return TargetPose(ENTITY + region.owner, position, pose.xyzw)
    return TargetPose(ENTITY + names.entity(reference, location).id, pose.position, pose.xyzw)
