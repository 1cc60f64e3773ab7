"""Measures a gripper by opening and shutting it: its pads, its tool frame, its opening and its force."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import mujoco
import numpy as np
from scipy.optimize import brentq

from eisa.geometry.transform import Array, Transform, box_center, norm
from eisa.model.actuators import force_limit
from eisa.model.gripper import between_pads, solid_points
from eisa.robot_import.fingers import drivers, hand_actuators, transmission, travel_of
from eisa.robot_import.kinematic_tree import HINGE, KinematicTree, Mimic, frame_of, mimics_of, snapped
from eisa.scene.body_tree import lineage

WIDEST_SWING_RAD = 0.75  # of a lone hinged jaw: further open, it would squeeze an object out
FLAT_M = 0.0015
LEAST_PAD_M = 0.008
MOST_PAD_M = 0.04
FINGERTIP_M = 0.015
LEAST_OPENING_M = 0.01
MOST_OVERLAP_M = 0.005
RECESSED_M = 0.004  # behind the pad's face, from which a part of the finger does not touch what is held
SETTLING_STEPS = 600
USUAL_FORCE_N = 70.0
USUAL_PADS = {"speed_m_s": 0.1, "pad_friction": 0.8}


@dataclass(frozen=True)
class Hand:
    """A measured gripper. `settings` are the file's for it, and `tcp` is in the frame of the `palm`."""

    joints: list[str]
    open: Array
    shut: Array
    palm: str
    tcp: Transform
    settings: dict[str, Any]
    open_middle_m: float = 0  # of the widest gap, along the tool's y: off zero if only one jaw moves

    @classmethod
    def placeholder(cls, tree: KinematicTree) -> Self:
        """A gripper with every setting, for a user to correct where it cannot be measured."""
        model = tree.model
        fingers = tree.hand
        low, high = model.jnt_range[fingers].T
        links = [model.body(body).name for body in (tree.wrist, tree.wrist, *model.jnt_bodyid[fingers])]
        settings = {"pads": links[-2:], "opening_m": 0.05, "force_n": [2, 20], **USUAL_PADS}
        settings |= {"pad_length_m": LEAST_PAD_M, "pad_width_m": LEAST_PAD_M, "finger_length_m": MOST_PAD_M}
        return cls(tree.names(fingers), high, low, links[0], Transform.of(), settings)


class _Jaws:
    """A hand's two fingers, in a frame on its palm in which z points at the work and they close along y.

    `shut` and `opened` are positions of its driven `joints`.
    """

    def __init__(self, tree: KinematicTree) -> None:
        self._skeleton = tree
        model = tree.model
        self.palm = _common_ancestor(model, model.body_parentid[model.jnt_bodyid[tree.hand]])
        self.joints, ends = _driven(tree, self.palm)
        clouds = [_posed(tree, self.palm, self.joints, end) for end in ends]
        z = _approach(tree, self.palm, clouds)
        tips = _fingertips(tree, self.palm, clouds, z)
        apart = [_tip(cloud[tips[1]], z) - _tip(cloud[tips[0]], z) for cloud in clouds]
        narrow, wide = np.argsort([norm(offset) for offset in apart])
        y = snapped(apart[wide] - z * (apart[wide] @ z))
        self.axes = frame_of(y, z)
        self.pads = [_pad(model, tip, clouds[wide], inward, z) for tip, inward in zip(tips, (y, -y), strict=True)]
        self.shut = ends[narrow]
        self.opened = ends[wide]
        if self.gap_m(0) < -MOST_OVERLAP_M and self.gap_m(1) > 0:  # its range lets the fingers pass through each other
            self.shut = self._positions(brentq(self.gap_m, 0, 1, xtol=1e-3))
        if len(tree.hand) == 1 and int(model.jnt_type[self.joints[0]]) == HINGE:
            self.opened = self.shut + np.clip(self.opened - self.shut, -WIDEST_SWING_RAD, WIDEST_SWING_RAD)

    def points(self, share: float) -> list[Array]:
        """The solid points of each finger, at this share of the way from shut to open. The tree is left so."""
        posed = _posed(self._skeleton, self.palm, self.joints, self._positions(share))
        return [_solids_of(self._skeleton.model, pad, posed) @ self.axes for pad in self.pads]

    def gap_m(self, share: float) -> float:
        """The gap between the fingertips, negative once they have met."""
        first, second = (each[each[:, 2] >= each[:, 2].max() - LEAST_PAD_M] for each in self.points(share))
        return float(second[:, 1].min() - first[:, 1].max())

    def _positions(self, share: float) -> Array:
        return np.asarray(self.shut + share * (self.opened - self.shut))


def measure_hand(tree: KinematicTree, spec: mujoco.MjSpec) -> Hand:
    """Measures the gripper and leaves it open. Raises `ValueError` if what hangs from the wrist is no pair of jaws."""
    model = tree.model
    actuators = hand_actuators(tree)
    jaws = _Jaws(tree)
    names = tree.names(jaws.joints)
    length_m, width_m, across_m = _pad_size(jaws.points(0.1))
    _, middle_m, tips_m = between_pads(jaws.points(0.4), length_m)
    shut_m = between_pads(jaws.points(0), length_m)[0]
    opening_m, open_middle_m, _ = between_pads(jaws.points(1), length_m)
    tool = tree.pose(jaws.palm) @ Transform(jaws.axes @ (across_m, middle_m, tips_m - length_m / 2), jaws.axes)
    if opening_m - max(shut_m, 0) < LEAST_OPENING_M:
        first, second = (model.body(pad).name for pad in jaws.pads)
        raise ValueError(
            f"the joints {', '.join(names)} open no gap between {first!r} and {second!r}. "
            "If those are its jaws, give the joints' ranges under simulation.joints"
        )
    travel = dict(zip(jaws.joints, np.abs(jaws.opened - jaws.shut), strict=True))
    force_n = min(USUAL_FORCE_N, _closing_work_j(tree, spec, travel) / (opening_m - shut_m))
    settings = {
        **({"actuator": model.actuator(actuators[0]).name} if len(actuators) == 1 else {}),
        "pads": [model.body(pad).name for pad in jaws.pads],
        "opening_m": math.floor(opening_m * 1000 - 1) / 1000,
        **({"min_gap_m": round(shut_m, 4)} if shut_m > FLAT_M else {}),
        "force_n": [float(f"{each:.2g}") for each in (force_n / 9, force_n)],
        **USUAL_PADS,
        "pad_length_m": round(length_m, 3),
        "pad_width_m": round(width_m, 3),
        "finger_length_m": round(length_m / 2 + _depth_m(tree, tool), 3),
    }
    palm = _common_ancestor(model, [jaws.palm, *jaws.pads])  # a fixed jaw may be a link beside the moving one's parent
    tcp = tree.pose(palm).inverse() @ tool
    return Hand(names, jaws.opened, jaws.shut, model.body(palm).name, tcp, settings, open_middle_m - middle_m)


def _closing_work_j(tree: KinematicTree, spec: mujoco.MjSpec, travel: dict[int, float]) -> float:
    """The work that the hand's motors can do in closing. Divided by the gap's travel, it is the force at each pad."""
    model = tree.model
    work_j = 0.0
    for actuator in hand_actuators(tree):
        stroke = sum(abs(weight) * travel.get(joint, 0) for joint, weight in transmission(model, actuator).items())
        work_j += force_limit(spec.actuator(model.actuator(actuator).name)) * stroke
    # A joint's own limit, as in a URDF, is usually a peak, so half of it is taken.
    by_joints_j = max(np.abs(model.jnt_actfrcrange[joint]).max() * each for joint, each in travel.items()) / 2
    return float(min(work_j or math.inf, by_joints_j or math.inf))


def _driven(tree: KinematicTree, palm: int) -> tuple[list[int], Array]:
    """The joints that are driven or mimic one, and a row of their positions for each end of their travel."""
    model = tree.model
    driving = drivers(tree)
    rules = {joint: Mimic(joint, 0, 1) for joint in driving}
    rules |= {joint: mimic for joint, mimic in mimics_of(model).items() if mimic.leader in driving}
    joints = sorted(rules)

    def ends(flipped: int | None) -> Array:
        ranges = {joint: travel_of(tree, joint)[:: -1 if joint == flipped else 1] for joint in driving}
        return np.transpose([offset + ratio * ranges[leader] for _, (leader, offset, ratio) in sorted(rules.items())])

    def spread(rows: Array) -> float:
        """By how much two fingers part. Coupled the wrong way round, they go side by side."""
        first, second = model.jnt_bodyid[driving]
        clouds = [_posed(tree, palm, joints, row) for row in rows]
        gaps = [_carried(model, first, at).mean(axis=0) - _carried(model, second, at).mean(axis=0) for at in clouds]
        return norm(gaps[0] - gaps[1])

    return joints, max(ends(None), ends(driving[1]), key=spread) if len(driving) == 2 else ends(None)


def _posed(tree: KinematicTree, palm: int, joints: list[int], positions: Array) -> dict[int, Array]:
    """The solid points of each body of the hand, in the palm's frame. Only simulation resolves a closed linkage."""
    model = tree.model
    data = tree.data
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ACTUATION)
    held = [*tree.arm, *joints]
    model.dof_armature[model.jnt_dofadr[held]] = 1e6
    model.dof_frictionloss = model.tendon_frictionloss = 0
    wanted = np.append(model.qpos0[model.jnt_qposadr[tree.arm]], positions)
    start = data.qpos[model.jnt_qposadr[held]]
    for step in range(SETTLING_STEPS if len(held) < model.njnt else 0):
        data.qpos[model.jnt_qposadr[held]] = start + (wanted - start) * min(1, 2 * step / SETTLING_STEPS)
        mujoco.mj_step(model, data)
    data.qpos[model.jnt_qposadr[held]] = wanted
    mujoco.mj_kinematics(model, data)
    bodies = filter(tree.on_wrist, range(model.nbody))
    clouds = {body: solid_points(model, data, body) for body in bodies}
    to_palm = tree.pose(palm).inverse()
    return {body: to_palm.apply(points if len(points) else data.xpos[[body]]) for body, points in clouds.items()}


def _carried(model: mujoco.MjModel, link: int, clouds: dict[int, Array]) -> Array:
    """The points of a link and of all that hangs from it."""
    return np.vstack([points for body, points in clouds.items() if link in lineage(model, body)])


def _solids_of(model: mujoco.MjModel, finger: int, clouds: dict[int, Array]) -> Array:
    """The points of a finger and of the parts that are fixed to it."""
    welded = {body: points for body, points in clouds.items() if model.body_weldid[body] == model.body_weldid[finger]}
    return _carried(model, finger, {body: points for body, points in welded.items() if len(points) > 1})


def _common_ancestor(model: mujoco.MjModel, bodies: Iterable[int]) -> int:
    return max(set.intersection(*(set(lineage(model, body)) for body in bodies)))


def _pad(model: mujoco.MjModel, tip: int, clouds: dict[int, Array], inward: Array, z: Array) -> int:
    """The body that holds all the solids of a fingertip's inner face, which may be parts of several."""
    reach_m = (clouds[tip] @ z).max() - FINGERTIP_M
    faces_m = {
        body: (points[points @ z > reach_m] @ inward).max(initial=-math.inf)
        for body, points in clouds.items()
        if model.body_weldid[body] == model.body_weldid[tip] and len(points) > 1
    }
    return _common_ancestor(model, (body for body in faces_m if faces_m[body] > max(faces_m.values()) - RECESSED_M))


def _approach(tree: KinematicTree, palm: int, clouds: list[dict[int, Array]]) -> Array:
    """The direction from the palm toward the fingers: along the last joint's axis, if they lie that way."""
    welds = tree.model.body_weldid
    fingers = [points for cloud in clouds for body, points in cloud.items() if welds[body] != tree.wrist]
    reach = np.mean([box_center(points) for points in fingers], axis=0)
    axis = tree.data.xaxis[tree.carriers[-1]] @ tree.pose(palm).rotation
    from_wrist = reach - tree.pose(palm).inverse().apply(tree.data.xanchor[tree.carriers[-1]])
    for lever, least_cosine in ((from_wrist, 0.95), (reach, 0.7)):  # a palm's origin may lie between its fingers
        if abs(axis @ lever) > least_cosine * norm(lever):
            return snapped(axis * (axis @ lever))
    return snapped(reach)


def _tip(points: Array, z: Array) -> Array:
    tip = points[points @ z > (points @ z).max() - LEAST_PAD_M]
    return box_center(tip)


def _fingertips(tree: KinematicTree, palm: int, clouds: list[dict[int, Array]], z: Array) -> tuple[int, int]:
    """The body that reaches furthest, and the one that does of those that move against it."""
    model = tree.model
    solid = [body for body, points in clouds[0].items() if len(points) > 1]
    ranked = sorted(solid, key=lambda body: -round(max((cloud[body] @ z).max() for cloud in clouds), 4))

    def travel(body: int) -> Array:
        return np.asarray(clouds[1][body].mean(axis=0) - clouds[0][body].mean(axis=0))

    def opposes(body: int) -> bool:
        return model.body_weldid[body] != model.body_weldid[ranked[0]] and (
            norm(travel(body) - travel(ranked[0])) > 0.9 * max(norm(travel(body)), norm(travel(ranked[0])))
        )

    if (other := next(filter(opposes, ranked[1:]), None)) is None:
        raise ValueError(
            f"{model.body(palm).name!r} has no two fingers that close on each other. Give the gripper's pads and tcp"
        )
    return ranked[0], other


def _pad_size(jaws: list[Array]) -> tuple[float, float, float]:
    """The length, the width and the middle across of the flat at a fingertip, from jaws that are nearly shut."""
    points, other = jaws
    inward = math.copysign(1, other[:, 1].mean() - points[:, 1].mean())
    near = points[points[:, 2] > points[:, 2].max() - MOST_PAD_M]
    end = near[near[:, 2] > near[:, 2].max() - LEAST_PAD_M]
    face = near[np.abs(inward * near[:, 1] - (inward * end[:, 1]).max()) < FLAT_M]
    length_m = max(LEAST_PAD_M, near[:, 2].max() - face[:, 2].min())
    return length_m, max(LEAST_PAD_M, np.ptp(face[:, 0])), (face[:, 0].min() + face[:, 0].max()) / 2


def _depth_m(tree: KinematicTree, tool: Transform) -> float:
    """The distance from the tool point back to the palm."""
    found = mujoco.mj_ray(tree.model, tree.data, tool.position, -tool.rotation[:, 2], None, True, -1, None)
    return float(min(found, 0.055) if found > 0 else 0.04)
