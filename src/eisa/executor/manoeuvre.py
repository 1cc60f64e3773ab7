"""A planned motion, and the canonical actions and trajectories that it comes to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eisa.executor.assist import Assisted
from eisa.geometry.solid import Solid
from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import Condition
from eisa.isa.world import EntityInfo
from eisa.motion.situation import Load
from eisa.motion.stance import CLOSE_M, TILT_RAD, TRANSIT_M, Leg, Stance
from eisa.retarget import CanonicalAction, Grounding, Hold, Waypoint, retarget, time_scale
from eisa.retarget.timing import Trajectory

WING_ASPECT = 1.5  # the least length of a winged handle, over its thickness


@dataclass(frozen=True)
class Manoeuvre:
    """`after` is what it should leave behind, and `goal` how to tell. `handled` is what the hand may touch."""

    legs: list[Leg]
    after: Stance
    goal: Condition
    handled: frozenset[str] = frozenset()
    rubbing: float = 0.0

    def tools(self, path: Array) -> list[Transform]:
        return [self.after.arm.tool(joints) for joints in path]


Move = tuple[CanonicalAction, Trajectory]


def _is_winged(entity: EntityInfo, load: Load) -> bool:
    """Whether its handle is longer across the pads than it is thick between them, as a round knob is not."""
    if not entity.handle:
        return False
    across_m = np.ptp(Solid.of(entity.handle).vertices @ load.pinch.tool.rotation[:, 0])
    return bool(across_m > WING_ASPECT * load.pinch.width_m)


def hold_of(stance: Stance, load: Load, tools: Sequence[Transform] = ()) -> Hold:
    """Riders and hinged parts add their mass, and shift its centre. `tools` are poses that it is to pass through."""
    entities = stance.cell.entities
    to_tool = load.grip @ stance.situation.poses[load.entity].inverse()
    center = to_tool.apply(stance.cell.center_of(load.grips, stance.situation.poses))
    offset = center - load.grip.apply(load.pinch.contact)
    lever, gripper = offset * [1, 0, 1], stance.limb.manipulator.gripper  # in the tool's frame the jaws close along y
    up = load.grip.rotation @ load.rest_rotation[2]
    slope_rad = math.acos(min(1, abs(up[1]), *(abs(tool.rotation[2, 1]) for tool in tools)))  # of the closing axis
    return Hold(
        entity=load.entity,
        mass_kg=stance.cell.mass_kg(load.grips),
        friction=min(entities[load.entity].friction, gripper.pad_friction),
        lever_m=norm(lever),
        level_lever_m=norm(lever - up * (lever @ up)),
        width_m=load.pinch.width_m,
        prying=abs(offset[1]) / min(gripper.pad_length_m, gripper.pad_width_m),
        loose=len(load.grips) > 1 or stance.cell.dangles(load.entity),
        force_n=load.force_n or None,
        ceiling_n=load.ceiling_n,
        reach_m=-float(((stance.cell.solid(load.entity).vertices - load.pinch.contact) @ load.rest_rotation[2]).min()),
        jointed=load.jointed,
        winged=load.jointed and _is_winged(entities[load.entity], load),
        form=abs(float(up[1])),
        shear=math.sin(min(slope_rad + TILT_RAD, math.pi / 2)),
    )


def actions_of(instruction: Instruction, stance: Stance, manoeuvre: Manoeuvre) -> tuple[CanonicalAction, ...]:
    tools = [manoeuvre.tools(leg.path[-1:])[0] for leg in manoeuvre.legs]
    ends = tuple(
        Waypoint(
            leg.phase,
            tool.to_pose(),
            leg.gap_m,
            None if leg.along is None else tuple(leg.along.tolist()),
            TRANSIT_M if leg.phase == "transit" else CLOSE_M,
        )
        for leg, tool in zip(manoeuvre.legs, tools, strict=True)
    )
    hold = hold_of(stance, stance.load, tools) if stance.load else None
    if hold is None and (taken := manoeuvre.after.load):
        hold = replace(hold_of(stance, taken), force_n=None)
    grounding = Grounding(stance.resource, ends, hold, tuple(sorted(manoeuvre.handled)), manoeuvre.rubbing)
    return retarget(instruction, stance.cell.assembly.robot, grounding)


def moves_of(instruction: Instruction, stance: Stance, manoeuvre: Manoeuvre, period_s: float) -> list[Move]:
    def timed(leg: Leg, action: CanonicalAction) -> Move:
        tools, bounds = manoeuvre.tools(leg.path), action.safety_envelope.motion_bounds
        if manoeuvre.after.anchor:
            return action, Assisted.timed(manoeuvre.after, leg.path, tools, bounds, period_s)
        return action, time_scale(leg.path, tools, stance.limb.manipulator.arm, bounds, period_s)

    return list(map(timed, manoeuvre.legs, actions_of(instruction, stance, manoeuvre)))
