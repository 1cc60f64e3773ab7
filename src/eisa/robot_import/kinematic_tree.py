"""Reads a model's tree: which joints are the arm, which are the jaws, and where a gripper would go."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.model.gripper import solid_points
from eisa.scene.body_tree import lineage

HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)
SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
TIPS_MEET = 0.3  # of a jaw's length
LEAST_ARM_JOINTS = 4
MOST_FINGER_JOINTS = 4


class Mimic(NamedTuple):
    """A joint that stands at `offset + ratio * leader`. The leader is no mimic itself."""

    leader: int
    offset: float
    ratio: float


@dataclass(frozen=True)
class KinematicTree:
    """A model's joints by role: the independent ones of the `arm`, all of the `hand`, and `spare` ones of neither."""

    model: mujoco.MjModel
    data: mujoco.MjData
    arm: list[int]
    hand: list[int]
    spare: list[int]

    @classmethod
    def of(cls, model: mujoco.MjModel) -> Self:
        """Finds the arm as the longest chain of joints, up to where it forks into fingers. Raises `ValueError`."""
        if odd := [model.joint(j).name for j in range(model.njnt) if int(model.jnt_type[j]) not in (HINGE, SLIDE)]:
            cause = f"the joint {odd[0]!r} is neither a hinge nor a slide"
            raise ValueError(f"{cause}; only an arm on a fixed base is found")
        mimics = mimics_of(model)
        chains = [_chain(model, joint) for joint in range(model.njnt)]

        def leaders(joints: Iterable[int]) -> list[int]:
            return sorted({mimics[joint].leader if joint in mimics else joint for joint in joints})

        trunk = max(chains, key=lambda chain: (len(leaders(chain)), len(chain)), default=[])
        forks = {joint: len(set(chain) & set(trunk)) for joint, chain in enumerate(chains) if joint not in trunk}
        finger_forks = [
            fork
            for joint, fork in forks.items()
            if len(leaders(trunk[:fork])) >= LEAST_ARM_JOINTS
            and len(leaders(trunk[fork:])) <= MOST_FINGER_JOINTS
            and leaders([joint])[0] not in leaders(trunk[:fork])
        ]
        length = min(finger_forks, default=len(trunk))
        if not finger_forks and (last := leaders(trunk)[-1:]) and last[0] in trunk and _is_jaw(model, last[0]):
            length = trunk.index(last[0])
        arm = leaders(trunk[:length])
        if len(arm) < LEAST_ARM_JOINTS:
            raise ValueError(f"it has no chain of {LEAST_ARM_JOINTS} joints that could be an arm")
        others = [joint for joint in range(model.njnt) if leaders([joint])[0] not in arm]
        hand = [joint for joint in others if trunk[length - 1] in chains[joint]]
        spare = [joint for joint in others if joint not in hand]
        if rivals := [joint for joint in spare if len(set(chains[joint]) & set(spare)) >= LEAST_ARM_JOINTS]:
            ends = " and ".join(repr(model.joint(joint).name) for joint in (arm[-1], rivals[-1]))
            raise ValueError(f"it has more than one limb, ending at {ends}; for two arms, start from a bundled file")
        return cls(model, _at_rest(model), arm, hand, leaders(spare))

    @classmethod
    def named(cls, model: mujoco.MjModel, arm: list[str], hand: list[str], spare: list[str]) -> Self:
        """With these roles, for those of the joints that the model has."""
        ids = {model.joint(joint).name: joint for joint in range(model.njnt)}
        roles = ([ids[name] for name in names if name in ids] for names in (arm, hand, spare))
        return cls(model, _at_rest(model), *roles)

    def chain(self, joint: int) -> list[int]:
        """The joints from the base to this one."""
        return _chain(self.model, joint)

    def on_wrist(self, body: int) -> bool:
        """Whether a body is the wrist or below it."""
        return self.wrist in lineage(self.model, body)

    @property
    def wrist(self) -> int:
        """The body of the last joint that carries the hand."""
        return int(self.model.jnt_bodyid[self.carriers[-1]])

    @cached_property
    def carriers(self) -> list[int]:
        """The arm's joints and their mimics, from the base to the wrist."""
        mimics = mimics_of(self.model)
        moving = [*self.arm, *(joint for joint, mimic in mimics.items() if mimic.leader in self.arm)]
        chains = (self.chain(joint) for joint in self.hand or moving)
        return [joint for joint in max(chains, key=len) if joint in moving]

    def names(self, joints: list[int]) -> list[str]:
        """The names of these joints."""
        return [self.model.joint(joint).name for joint in joints]

    def pose(self, body: int) -> Transform:
        """A body's pose in the world, as a copy."""
        return Transform(self.data.xpos[body].copy(), self.data.xmat[body].reshape(3, 3).copy())

    def flange(self) -> tuple[str, Transform, bool]:
        """A body and a pose on it whose z leads out along the last joint, and whether the model has that frame."""
        model = self.model
        data = self.data
        (previous, last) = self.carriers[-2:]
        welded = [body for body in range(model.nbody) if model.body_weldid[body] == self.wrist]
        anchor = data.xanchor[last]
        axis = data.xaxis[last]
        points = np.vstack([anchor, *(solid_points(model, data, body) for body in welded)])
        before = np.vstack([data.xanchor[previous], solid_points(model, data, model.jnt_bodyid[previous])])
        outward = axis * math.copysign(1, (points.mean(axis=0) - before.mean(axis=0)) @ axis)
        frames = [(body, Transform.of()) for body in welded[1:]] + [
            (body, Transform.from_wxyz(model.site_pos[site], model.site_quat[site]))
            for site, body in enumerate(model.site_bodyid)
            if body in welded
        ]
        if facing := [frame for frame in frames if (self.pose(frame[0]) @ frame[1]).rotation[:, 2] @ outward > 0.999]:
            body, pose = max(facing, key=lambda each: round((self.pose(each[0]) @ each[1]).position @ outward, 4))
            return model.body(body).name, pose, True
        side = cross(outward, min(self.pose(self.wrist).rotation.T, key=lambda each: abs(each @ outward)))
        face = Transform(anchor + outward * ((points - anchor) @ outward).max(), frame_of(side / norm(side), outward))
        return model.body(self.wrist).name, self.pose(self.wrist).inverse() @ face, False


def frame_of(y: Array, z: Array) -> Array:
    """The right-handed rotation matrix with these y and z axes."""
    return np.column_stack([cross(y, z), y, z])


def turn_onto_z(direction: Array) -> Array:
    """The least rotation that takes a direction to +z."""
    pivot = cross(direction, UP)
    angle_rad = math.atan2(norm(pivot), direction @ UP)
    return rotation_about(pivot if norm(pivot) > 1e-6 else np.array([1.0, 0, 0]), angle_rad)


def snapped(direction: Array) -> Array:
    """The direction as a unit vector, snapped to an axis if it is near one, along which makers model their parts."""
    direction = direction / max(norm(direction), 1e-9)
    return np.asarray(direction.round() if np.abs(direction).max() > 0.9 else direction)


def mimics_of(model: mujoco.MjModel) -> dict[int, Mimic]:
    """Each joint that an equality couples to another, with its final leader. Raises `ValueError` for a loop."""
    direct = {}
    for index in np.flatnonzero((model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT)) & model.eq_active0):
        follower = model.eq_obj1id[index]
        leader = model.eq_obj2id[index]
        (offset, ratio) = model.eq_data[index, :2]
        if leader >= 0:
            own_zero, leader_zero = model.qpos0[model.jnt_qposadr[[follower, leader]]]
            direct[int(follower)] = Mimic(int(leader), own_zero + offset - ratio * leader_zero, ratio)

    def resolved(joint: int, seen: tuple[int, ...] = ()) -> Mimic:
        if joint in seen:
            raise ValueError(f"the joint {model.joint(joint).name!r} mimics itself, by way of others")
        if joint not in direct:
            return Mimic(joint, 0, 1)
        own = direct[joint]
        above = resolved(direct[joint].leader, (*seen, joint))
        return Mimic(above.leader, own.offset + own.ratio * above.offset, own.ratio * above.ratio)

    return {joint: resolved(joint) for joint in direct}


def _chain(model: mujoco.MjModel, joint: int) -> list[int]:
    """The joints from the base to this one."""
    bodies = lineage(model, model.jnt_bodyid[joint])
    return [each for each in range(joint + 1) if model.jnt_bodyid[each] in bodies]


def _at_rest(model: mujoco.MjModel) -> mujoco.MjData:
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    return data


def _is_jaw(model: mujoco.MjModel, joint: int) -> bool:
    """Whether at one end of its short range it brings its link's tip up to a tip of the link before."""
    if not model.jnt_limited[joint] or np.ptp(model.jnt_range[joint]) > 0.9 * math.pi:
        return False
    own = model.jnt_bodyid[joint]
    data = mujoco.MjData(model)
    welds = (own, model.body_weldid[model.body_parentid[own]])
    for position in model.jnt_range[joint]:
        data.qpos[model.jnt_qposadr[joint]] = position
        mujoco.mj_kinematics(model, data)
        anchor = data.xanchor[joint]
        groups = (np.flatnonzero(model.body_weldid == weld).tolist() for weld in welds)
        moving, fixed = (np.vstack([anchor, *(solid_points(model, data, body) for body in group)]) for group in groups)
        tip = moving[np.linalg.norm(moving - anchor, axis=1).argmax()]
        if np.linalg.norm(fixed - tip, axis=1).min() < TIPS_MEET * norm(tip - anchor):
            return True
    return False
