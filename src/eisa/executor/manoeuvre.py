"""A planned motion, and the canonical actions and trajectories that it comes to."""

from dataclasses import dataclass

import numpy as np

from eisa.geometry.transform import norm
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import Condition
from eisa.motion.situation import Load
from eisa.motion.stance import Leg, Stance
from eisa.retarget import CanonicalAction, Grounding, Hold, Waypoint, retarget, time_scale
from eisa.retarget.timing import Trajectory


@dataclass(frozen=True)
class Manoeuvre:
    """`after` is what it should leave behind, and `goal` how to tell. `handled` is what the hand may touch."""

    legs: list[Leg]
    after: Stance
    goal: Condition
    handled: frozenset[str] = frozenset()
    rubbing: float = 0.0


Move = tuple[CanonicalAction, Trajectory]


def hold_of(stance: Stance, load: Load) -> Hold:
    """Riders add their mass, and shift its centre."""
    entities = stance.cell.entities
    masses = np.array([entities[name].mass_kg for name in load.grips]) + 1e-12
    center = masses @ np.array([stance.cell.center(name, load.grips) for name in load.grips]) / masses.sum()
    offset = center - load.grip.apply(load.pinch.contact)
    lever, gripper = offset * [1, 0, 1], stance.limb.manipulator.gripper  # in the tool's frame the jaws close along y
    up = load.grip.rotation @ load.rest_rotation[2]
    return Hold(
        entity=load.entity,
        mass_kg=float(masses.sum()),
        friction=min(entities[load.entity].friction, gripper.pad_friction),
        lever_m=norm(lever),
        level_lever_m=norm(lever - up * (lever @ up)),
        width_m=load.pinch.width_m,
        prying=abs(offset[1]) / min(gripper.pad_length_m, gripper.pad_width_m),
        loose=len(load.grips) > 1,
        force_n=load.force_n or None,
        ceiling_n=load.ceiling_n,
        reach_m=-float(((stance.cell.solid(load.entity).vertices - load.pinch.contact) @ load.rest_rotation[2]).min()),
        jointed=load.jointed,
    )


def moves_of(instruction: Instruction, stance: Stance, manoeuvre: Manoeuvre, period_s: float) -> list[Move]:
    tools = [[stance.arm.tool(joints) for joints in leg.path] for leg in manoeuvre.legs]
    ends = (
        Waypoint(leg.phase, poses[-1].to_pose(), leg.gap_m, None if leg.along is None else tuple(leg.along.tolist()))
        for leg, poses in zip(manoeuvre.legs, tools, strict=True)
    )
    load = stance.load or manoeuvre.after.load
    grounding = Grounding(
        stance.resource,
        tuple(ends),
        hold_of(stance, load) if load else None,
        tuple(sorted(manoeuvre.handled)),
        manoeuvre.rubbing,
    )
    actions, arm = retarget(instruction, stance.cell.assembly.robot, grounding), stance.limb.manipulator.arm
    return [
        (action, time_scale(leg.path, poses, arm, action.safety_envelope.motion_bounds, period_s))
        for action, leg, poses in zip(actions, manoeuvre.legs, tools, strict=True)
    ]
