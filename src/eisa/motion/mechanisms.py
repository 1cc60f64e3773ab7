"""Drawers, doors, knobs and buttons: what moving a joint does, and how a hand goes with it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.geometry.solid import Solid
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.geometry.zone import Zone
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import Joint
from eisa.isa.travel import Travel
from eisa.motion.handling import ARM_TRIES, STANDOFFS_M, Rejections, Taking, ajar, clear_gap
from eisa.motion.kinematics import EXACT, LINE_STEP_M, TURN_M
from eisa.motion.pinches import find_pinches
from eisa.motion.situation import Aim, Load
from eisa.motion.stance import Stance

EASY_RAD = 0.15  # of a joint in one step; more is so near a singularity that a slightly different start may fail
STRAINED_RAD = 0.045  # of a servo from its command; not much further, and the arm is taken to be blocked
SAME_HOLD_M = 0.01


class Stroke(NamedTuple):
    """One joint of one entity, and where it is to go. With `enough`, it may end anywhere from there on."""

    entity: str
    joint: Joint
    to: float
    enough: float | None = None

    def travel(self, stance: Stance) -> float:
        return self.to - stance.situation.scene_joints[self.joint.name]

    def shift(self, stance: Stance, amount: float) -> Transform:
        """What moving the joint by this much does to a pose in the world."""
        pose = stance.situation.poses[self.entity]
        axis, anchor = pose.rotation @ self.joint.axis, pose.apply(np.array(self.joint.anchor_m))
        if self.joint.kind == "slide":
            return Transform.of(axis * amount)
        turn = rotation_about(axis, amount)
        return Transform(anchor - turn @ anchor, turn)

    def velocity(self, stance: Stance, point: Array) -> Array:
        """Of a point of the entity, for a unit of travel the way that it is to go."""
        pose = stance.situation.poses[self.entity]
        axis = pose.rotation @ self.joint.axis * math.copysign(1, self.travel(stance))
        return axis if self.joint.kind == "slide" else cross(axis, point - pose.apply(np.array(self.joint.anchor_m)))

    def spring_n(self, stance: Stance) -> float:
        """With which the joint's spring, as the scene declares it, pushes back on the handle at the stroke's end."""
        joint, lever = (
            stance.cell.assembly.model.joint(self.joint.name),
            norm(self.velocity(stance, grip_point(stance, self.entity))),
        )
        effort = joint.stiffness[0] * (self.to - joint.qpos_spring[0]) * np.sign(self.travel(stance))
        return float(effort / lever) if lever > 0.02 else 0

    def done(self, stance: Stance, amount: float) -> Stance:
        """The world with the joint moved by this much, and with it all that hangs on or lies in the entity."""
        poses, joints, shift = stance.situation.poses, stance.situation.scene_joints, self.shift(stance, amount)
        moved = {
            name: shift @ poses[name]
            for name in stance.cell.families([self.entity, *stance.cell.riders(self.entity, poses)])
        }
        situation = replace(
            stance.situation, scene_joints={**joints, self.joint.name: joints[self.joint.name] + amount}
        )
        return replace(stance, situation=situation).moving(moved)


def grip_point(stance: Stance, entity: str) -> Array:
    """The middle of its handle, or else its centre of mass."""
    handle, poses = stance.cell.entities[entity].handle, stance.situation.poses
    if not handle:
        return stance.cell.center(entity, poses)
    vertices = Solid.of(handle).vertices
    return poses[entity].apply((vertices.min(axis=0) + vertices.max(axis=0)) / 2)


def follow_stroke(stance: Stance, stroke: Stroke) -> tuple[Array, Stance]:
    """The path on which the tool goes rigidly with the entity, and what that leaves behind."""
    stance, travel, family = stance.rolling(), stroke.travel(stance), stance.cell.family(stroke.entity)
    length_m = abs(travel) * max(
        norm(stroke.velocity(stance, stance.tool.position)), TURN_M * (stroke.joint.kind == "hinge")
    )
    amounts = np.linspace(0, travel, max(3, math.ceil(length_m / LINE_STEP_M)) + 1)
    path = stance.arm.follow(stance.joints, [stroke.shift(stance, amount) @ stance.tool for amount in amounts[1:]])
    if len(path) < len(amounts):
        cause = (
            f"the arm can follow {stroke.joint.name!r} for only {abs(amounts[len(path) - 1]):.3f} of {abs(travel):.3f}"
        )
        raise Failure(Code.OUT_OF_REACH, cause, entity=stroke.entity, shortfall=abs(travel - amounts[len(path) - 1]))
    after = stance
    for amount, joints in list(zip(amounts, path, strict=True))[::-2][::-1]:
        after = stroke.done(stance, amount).at(joints)
        if hit := after.space().allowing(stance.limb.hand, family, -math.inf).hit(joints):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"with {stroke.joint.name!r} moved by {amount:.3f}")
    return path, after


def handle_takings(
    stance: Stance,
    entity: str,
    stroke: Stroke | None,
    standoffs_m: tuple[float, ...] = STANDOFFS_M,
    zones: Sequence[Zone] = (),
) -> Iterator[Taking]:
    """Grasps of a mechanism's handle, those from which the arm can make the stroke first. Raises if there is none.

    If each would strain a soft servo, the one that strains it least is first.
    """
    info, pose, point = stance.cell.entities[entity], stance.situation.poses[entity], grip_point(stance, entity)
    stance.check_reach(point, f"the handle of {entity!r}", 0.02)
    part = info.model_copy(
        update={"shapes": info.handle or info.shapes, "center_of_mass_m": tuple(pose.inverse().apply(point))}
    )
    joint = info.joints[0]
    opening = Stroke(entity, joint, 1e3 * Travel(info, joint).sign).velocity(stance, point)
    wish = -UP - opening / norm(opening) if norm(opening) > 0.01 else -UP
    rejections = Rejections(Failure(Code.NO_GRASP, f"no grasp of {entity!r} was found", entity=entity))
    unsuited, strained, tries = [], dict[bytes, tuple[float, Taking]](), 0
    for pinch in find_pinches(stance, entity, wish / norm(wish) if norm(wish) > 0.1 else -UP, part=part, zones=zones):
        tool, stage = pose @ pinch.tool, 0
        if (hold := ((pinch.contact / SAME_HOLD_M).round() + 0).tobytes()) in strained:
            continue
        try:
            gap_m = clear_gap(
                stance, entity, tool, pinch.width_m, f"no grasp of the handle of {entity!r} is clear: at the best"
            )
            stage, tries, opened = 1, tries + 1, stance.opened(gap_m)
            start = _wound_for(opened, stroke, tool) if stroke else opened
            approach = start.arrive(
                ajar(stance, tool, pinch.width_m, gap_m), -tool.rotation[:, 2], standoffs_m, opened.space()
            )
            unsuited.append(Taking(Aim(entity, pinch, gap_m, None), approach))
            if stroke:
                path, after = follow_stroke(opened.at(opened.at(approach[0]).straight(tool)[-1]), stroke)
                if np.abs(np.diff(path, axis=0)).max() > EASY_RAD:
                    continue
                after.withdraw([-after.tool.rotation[:, 2]], STANDOFFS_M[1:2])
                if (strain_rad := _strain_rad(opened.rolling(), stroke, path)) > STRAINED_RAD:
                    strained[hold] = strain_rad, unsuited.pop()
                    continue
            yield unsuited.pop()
        except Failure as failure:
            rejections.note(stage, failure)
        if tries > ARM_TRIES:
            break
    if not unsuited and not strained:
        raise rejections.failure
    yield from (taking for _, taking in sorted(strained.values(), key=lambda each: each[0]))
    yield from unsuited


def _strain_rad(stance: Stance, stroke: Stroke, path: Array) -> float:
    """How far the joint's friction, as the scene declares it, holds a servo back on this path."""
    model, strains = stance.cell.assembly.model, [0.0]
    friction, stiffness = model.joint(stroke.joint.name).frictionloss[0], model.actuator_gainprm[stance.limb.servos, 0]
    for joints in path:
        if (lever := norm(velocity := stroke.velocity(stance, stance.arm.tool(joints).position))) > 0.02:
            efforts = velocity * friction / lever**2 @ stance.base.rotation @ stance.arm.jacobian(joints)[:3]
            strains.append(np.abs(efforts[-len(stiffness) :] / stiffness).max())  # a base that assists comes first
    return float(max(strains))


def _wound_for(stance: Stance, stroke: Stroke, tool: Transform) -> Stance:
    """A posture to start from that leaves the joints room for the stroke: found by going through it backward."""
    tools = [stroke.shift(stance, amount) @ tool for amount in np.linspace(stroke.travel(stance), 0, 20)]
    for joints, miss in stance.arm.attempts(tools[0], stance.joints):
        if miss < EXACT and len(path := stance.arm.follow(joints, tools[1:])) == len(tools):
            return stance.at(path[-1])
    return stance


def handle_load(stance: Stance, aim: Aim) -> Load:
    pose = stance.situation.poses[aim.entity]
    return Load(aim.entity, aim.pinch, {aim.entity: stance.tool.inverse() @ pose}, pose.rotation, jointed=True)
