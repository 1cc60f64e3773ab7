"""A planned motion, and the canonical actions and trajectories that it comes to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import Condition
from eisa.planning.group import TILT_RAD, GroupState, PathSegment
from eisa.planning.scene import PlanningScene
from eisa.planning.stage import Solution
from eisa.planning.state import AttachedObject, SharedGrasp
from eisa.retarget import CanonicalAction, Grounding, Hold, Waypoint, retarget
from eisa.retarget.time_parameterization import Trajectory

WING_ASPECT = 1.5  # the least length of a winged handle, over its thickness


@dataclass(frozen=True)
class MotionPlan:
    """A motion's path, the state `after` it and the `goal` that verifies it. The hand may touch what is `handled`.

    With a goal for `passing`, that is what verifies it while the arm is still in motion.
    """

    segments: list[PathSegment]
    after: GroupState
    goal: Condition
    handled: frozenset[str] = frozenset()
    rubbing: float = 0.0
    passing: Condition | None = None

    @classmethod
    def of(cls, solutions: Sequence[Solution]) -> Self:
        """The plan that a motion's solutions add up to. Their transits must have been planned."""
        assert not any(solution.transit for solution in solutions)
        last = solutions[-1]
        if last.goal is None:
            raise ValueError("a motion's last solution needs a `goal`, by which it is verified")
        segments = [segment for solution in solutions for segment in solution.segments]
        handled = frozenset[str]().union(*(solution.handled for solution in solutions))
        return cls(segments, last.after, last.goal, handled, last.rubbing, last.passing)

    def tools(self, path: Array) -> list[Transform]:
        """The tool's poses along a joint path."""
        return [self.after.arm.tool(joints) for joints in path]


TimedSegment = tuple[CanonicalAction, Trajectory]


def _is_winged(scene: PlanningScene, load: AttachedObject) -> bool:
    """Whether its handle is longer across the pads than it is thick between them, as a round knob is not."""
    if not scene.entities[load.entity].handle:
        return False
    across_m = np.ptp(scene.handle(load.entity).vertices @ load.grasp.tool.rotation[:, 0])
    return bool(across_m > WING_ASPECT * load.grasp.width_m)


def _pressed_hold(group: GroupState, load: AttachedObject, lever: Array, shared: SharedGrasp) -> Hold:
    """What one of two hands that press must bear. It has one face to rub on, where two jaws have two."""
    up = load.grip.rotation @ load.rest_rotation[2]
    return Hold(
        entity=load.entity,
        mass_kg=group.scene.mass_kg(load.grips) * shared.share,
        friction=min(group.scene.entities[load.entity].friction, group.limb.manipulator.gripper.pad_friction) / 2,
        lever_m=norm(lever),
        level_lever_m=norm(lever - up * (lever @ up)),
        width_m=load.grasp.width_m,
        loose=len(load.grips) > 1 or group.scene.dangles(load.entity),
        force_n=load.force_n or None,
        ceiling_n=load.ceiling_n,
        synergy=load.grasp.synergy,
        spread_m=shared.patch_m or 0,
    )


def hold_of(group: GroupState, load: AttachedObject, tools: Sequence[Transform] = ()) -> Hold:
    """What the grip must bear, with supported objects and hinged parts. `tools` are poses on its way."""
    entities = group.scene.entities
    to_tool = load.grip @ group.state.poses[load.entity].inverse()
    center = to_tool.apply(group.scene.center_of(load.grips, group.state.poses))
    offset = center - load.grip.apply(load.grasp.contact)
    if shared := load.grasp.shared:  # the other hand bears the moment about all but the line between the two
        inward = load.grip.rotation @ shared.inward
        offset = offset - inward * (offset @ inward)
        if shared.patch_m:
            return _pressed_hold(group, load, offset, shared)
    lever = offset * [1, 0, 1]
    limb = group.limb.shaped(load.grasp.synergy)
    gripper = limb.manipulator.gripper  # in the tool's frame the jaws close along y
    up = load.grip.rotation @ load.rest_rotation[2]
    slope_rad = math.acos(min(1, abs(up[1]), *(abs(tool.rotation[2, 1]) for tool in tools)))  # of the closing axis
    return Hold(
        entity=load.entity,
        mass_kg=group.scene.mass_kg(load.grips) * (shared.share if shared else 1),
        friction=min(entities[load.entity].friction, gripper.pad_friction),
        lever_m=norm(lever),
        level_lever_m=norm(lever - up * (lever @ up)),
        width_m=load.grasp.width_m,
        prying=abs(offset[1]) / min(gripper.pad_length_m, gripper.pad_width_m),
        loose=len(load.grips) > 1 or group.scene.dangles(load.entity),
        force_n=load.force_n or None,
        ceiling_n=load.ceiling_n,
        reach_m=-float(((group.scene.solid(load.entity).vertices - load.grasp.contact) @ load.rest_rotation[2]).min()),
        jointed=load.jointed,
        winged=load.jointed and _is_winged(group.scene, load),
        form=abs(float(up[1])),
        shear=math.sin(min(slope_rad + TILT_RAD, math.pi / 2)),
        synergy=load.grasp.synergy,
        spread_m=limb.jaws.spread_m,
    )


def actions_of(instruction: Instruction, group: GroupState, motion_plan: MotionPlan) -> tuple[CanonicalAction, ...]:
    """The canonical action of each segment."""
    tools = [motion_plan.tools(segment.path[-1:])[0] for segment in motion_plan.segments]
    tolerances = group.tolerances
    ends = tuple(
        Waypoint(
            segment.phase,
            tool.to_pose(),
            segment.gap_m,
            None if segment.along is None else tuple(segment.along.tolist()),
            segment.clearance_m
            or (tolerances.transit_clearance_m if segment.phase == "transit" else tolerances.approach_clearance_m),
            segment.synergy,
        )
        for segment, tool in zip(motion_plan.segments, tools, strict=True)
    )
    hold = hold_of(group, group.load, tools) if group.load else None
    if hold is None and (taken := motion_plan.after.load):
        hold = replace(hold_of(group, taken), force_n=None)
    grounding = Grounding(group.resource, ends, hold, tuple(sorted(motion_plan.handled)), motion_plan.rubbing)
    return retarget(instruction, group.scene.assembly.robot, grounding)
