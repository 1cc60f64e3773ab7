"""Measures a gripper by opening and shutting it: its pads, its tool frame, its opening and its force."""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, norm
from eisa.importing.skeleton import HINGE, Skeleton, frame_of
from eisa.model.jaws import between_pads, lineage, solid_points

WIDEST_SWING_RAD = 0.75  # of a lone hinged jaw: further open, it would squeeze an object out
FLAT_M, LEAST_PAD_M, MOST_PAD_M = 0.0015, 0.008, 0.04
SETTLING_STEPS = 600
USUAL_FORCE_N = 70.0


@dataclass(frozen=True)
class Hand:
    """`settings` are the file's for the gripper, and `tcp` is in the frame of the `palm`."""

    joints: list[str]
    open: Array
    shut: Array
    palm: str
    tcp: Transform
    settings: dict[str, Any]


def measure_hand(skeleton: Skeleton) -> Hand:
    """Raises `ValueError` if what hangs from the wrist is no pair of jaws."""
    model, actuator = skeleton.model, _actuator(skeleton)
    palm = int(model.body_parentid[model.jnt_bodyid[skeleton.hand[0]]])
    joints, ends = _driven(skeleton, actuator, palm)
    clouds = [_posed(skeleton, palm, joints, end) for end in ends]
    z = _approach(skeleton, palm, clouds)
    pads = _pads(skeleton, palm, clouds, z)
    apart = [_tip(each[pads[1]], z) - _tip(each[pads[0]], z) for each in clouds]
    order = np.argsort([norm(each) for each in apart])
    (shut, opened), y = ends[order], _snapped(apart[order[1]] - z * (apart[order[1]] @ z))
    if len(skeleton.hand) == 1 and int(model.jnt_type[joints[0]]) == HINGE:
        opened = shut + np.clip(opened - shut, -WIDEST_SWING_RAD, WIDEST_SWING_RAD)
    axes = frame_of(y, z)

    def jaws(share: float) -> list[Array]:
        posed = _posed(skeleton, palm, joints, shut + share * (opened - shut))
        return [posed[pad] @ axes for pad in pads]

    length_m, width_m, across_m = _pad_size(jaws(0.1))
    _, middle_m, tips_m = between_pads(jaws(0.4), length_m)
    tcp = Transform(axes @ (across_m, middle_m, tips_m - length_m / 2), axes)
    finger_m = length_m / 2 + _depth_m(skeleton, skeleton.pose(palm) @ tcp)
    if (opening_m := between_pads(jaws(1), length_m)[0]) < 0.01:
        raise ValueError(f"the joints {', '.join(skeleton.names(joints))} open no gap between two fingers")
    efforts = np.abs(model.jnt_actfrcrange[joints]).max(axis=1) * np.abs(opened - shut)
    force_n = min(USUAL_FORCE_N, efforts.max() / opening_m / 2 or USUAL_FORCE_N)
    settings = {
        **({} if actuator is None else {"actuator": model.actuator(actuator).name}),
        "pads": [model.body(pad).name for pad in pads],
        "opening_m": math.floor(opening_m * 1000 - 1) / 1000,
        "force_n": [float(f"{each:.2g}") for each in (force_n / 9, force_n)],
        "speed_m_s": 0.1,
        "pad_friction": 0.8,
        "pad_length_m": round(length_m, 3),
        "pad_width_m": round(width_m, 3),
        "finger_length_m": round(finger_m, 3),
    }
    return Hand(skeleton.names(joints), opened, shut, model.body(palm).name, tcp, settings)


def _moved_by(model: mujoco.MjModel, actuator: int) -> list[int]:
    kind, target = int(model.actuator_trntype[actuator]), int(model.actuator_trnid[actuator, 0])
    if kind == int(mujoco.mjtTrn.mjTRN_TENDON):
        return list(map(int, model.wrap_objid[model.tendon_adr[target] :][: model.tendon_num[target]]))
    return [target] if kind == int(mujoco.mjtTrn.mjTRN_JOINT) else []


def _actuator(skeleton: Skeleton) -> int | None:
    """The model's own, if one alone works the hand."""
    model = skeleton.model
    found = [each for each in range(model.nu) if set(_moved_by(model, each)) & set(skeleton.hand)]
    return found[0] if len(found) == 1 and model.actuator(found[0]).name else None


def _driven(skeleton: Skeleton, actuator: int | None, palm: int) -> tuple[list[int], Array]:
    """The joints that are driven or mimic one, and a row of their positions for each end of their travel."""
    model = skeleton.model
    couplings = [e for e in range(model.neq) if int(model.eq_type[e]) == int(mujoco.mjtEq.mjEQ_JOINT)]
    mimics = {int(model.eq_obj1id[e]): (int(model.eq_obj2id[e]), model.eq_data[e, :2]) for e in couplings}
    own = skeleton.hand if actuator is None else _moved_by(model, actuator)
    joints = [j for j in skeleton.hand if j in own or j in mimics or any(j == leader for leader, _ in mimics.values())]
    free = [joint for joint in joints if joint not in mimics]
    if not 1 <= len(free) <= 2 or not model.jnt_limited[free].all():
        listed = ", ".join(skeleton.names(free))
        raise ValueError(f"a gripper has one or two joints of its own, with limits, and mimics of them; not {listed}")

    def ends(joint: int, flipped: int) -> Array:
        if joint in mimics:
            leader, (offset, ratio) = mimics[joint]
            return np.asarray(offset + ratio * ends(leader, flipped))
        return np.asarray(model.jnt_range[joint][:: -1 if joint == flipped else 1])

    def spread(rows: Array) -> float:
        """By how much two fingers part. Coupled the wrong way round, they go side by side."""
        bodies = model.jnt_bodyid[[free[0], free[-1]]]
        gaps = [
            np.subtract(*(posed[b].mean(axis=0) for b in bodies))
            for posed in (_posed(skeleton, palm, joints, r) for r in rows)
        ]
        return norm(gaps[0] - gaps[1])

    options = [np.transpose([ends(joint, flipped) for joint in joints]) for flipped in (-1, *free[1:])]
    return joints, max(options, key=spread) if len(options) > 1 else options[0]


def _posed(skeleton: Skeleton, palm: int, joints: list[int], positions: Array) -> dict[int, Array]:
    """The solid points of each body of the hand, in the palm's frame. Only simulation resolves a closed linkage."""
    model, data = skeleton.model, skeleton.data
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ACTUATION)
    held = [*skeleton.arm, *joints]
    model.dof_armature[model.jnt_dofadr[held]] = 1e6
    wanted, start = (
        np.append(model.qpos0[model.jnt_qposadr[skeleton.arm]], positions),
        data.qpos[model.jnt_qposadr[held]],
    )
    for step in range(SETTLING_STEPS if len(held) < model.njnt else 0):
        data.qpos[model.jnt_qposadr[held]] = start + (wanted - start) * min(1, 2 * step / SETTLING_STEPS)
        mujoco.mj_step(model, data)
    data.qpos[model.jnt_qposadr[held]] = wanted
    mujoco.mj_kinematics(model, data)
    bodies = (body for body in range(model.nbody) if palm in lineage(model, body))
    clouds = {body: skeleton.pose(palm).inverse().apply(solid_points(model, data, body)) for body in bodies}
    return {
        body: points if len(points) else skeleton.pose(palm).inverse().apply(data.xpos[[body]])
        for body, points in clouds.items()
    }


def _snapped(direction: Array) -> Array:
    """Makers draw a hand along its frame's axes."""
    direction = direction / max(norm(direction), 1e-9)
    return np.asarray(direction.round() if np.abs(direction).max() > 0.9 else direction)


def _approach(skeleton: Skeleton, palm: int, clouds: list[dict[int, Array]]) -> Array:
    """From the palm toward the fingers."""
    fingers = [
        points for each in clouds for body, points in each.items() if skeleton.model.body_weldid[body] != skeleton.wrist
    ]
    reach = np.mean([(points.min(axis=0) + points.max(axis=0)) / 2 for points in fingers], axis=0)
    axis = skeleton.data.xaxis[skeleton.arm[-1]] @ skeleton.pose(palm).rotation
    return _snapped(axis * (axis @ reach) if abs(axis @ reach) > 0.7 * norm(reach) else reach)


def _tip(points: Array, z: Array) -> Array:
    tip = points[points @ z > (points @ z).max() - LEAST_PAD_M]
    return np.asarray((tip.min(axis=0) + tip.max(axis=0)) / 2)


def _pads(skeleton: Skeleton, palm: int, clouds: list[dict[int, Array]], z: Array) -> tuple[int, int]:
    """The body that reaches furthest, and the one that does of those that move against it."""
    model = skeleton.model
    solid = [body for body, points in clouds[0].items() if len(points) > 1]
    ranked = sorted(solid, key=lambda body: -round(max((each[body] @ z).max() for each in clouds), 4))

    def travel(body: int) -> Array:
        return np.asarray(clouds[1][body].mean(axis=0) - clouds[0][body].mean(axis=0))

    def opposes(body: int) -> bool:
        return model.body_weldid[body] != model.body_weldid[ranked[0]] and (
            norm(travel(body) - travel(ranked[0])) > 0.9 * max(norm(travel(body)), norm(travel(ranked[0])))
        )

    if (other := next(filter(opposes, ranked[1:]), None)) is None:
        raise ValueError(f"{model.body(palm).name!r} has no two fingers with collision shapes that close on each other")
    return ranked[0], other


def _pad_size(jaws: list[Array]) -> tuple[float, float, float]:
    """Of the flat at a fingertip: its length, its width and its middle across, from jaws that are nearly shut."""
    points, other = jaws
    inward = math.copysign(1, other[:, 1].mean() - points[:, 1].mean())
    near = points[points[:, 2] > points[:, 2].max() - MOST_PAD_M]
    end = near[near[:, 2] > near[:, 2].max() - LEAST_PAD_M]
    face = near[np.abs(inward * near[:, 1] - (inward * end[:, 1]).max()) < FLAT_M]
    length_m = max(LEAST_PAD_M, near[:, 2].max() - face[:, 2].min())
    return length_m, max(LEAST_PAD_M, np.ptp(face[:, 0])), (face[:, 0].min() + face[:, 0].max()) / 2


def _depth_m(skeleton: Skeleton, tool: Transform) -> float:
    """From the tool point back to the palm."""
    found = mujoco.mj_ray(skeleton.model, skeleton.data, tool.position, -tool.rotation[:, 2], None, True, -1, None)
    return float(min(found, 0.055) if found > 0 else 0.04)
