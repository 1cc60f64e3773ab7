"""The motion of a run, as plain arrays that can pass between processes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.end_effector import end_effector
from eisa.hardware.protocol import Observation
from eisa.model import Assembly
from eisa.robots.torso import TORSO
from eisa.trace import Trace

Frame = tuple[Array, Array]  # `qpos` and `mocap`


@dataclass(frozen=True, eq=False)
class StateLog:
    """The simulator's state, with a row for each control period from `start_s` on.

    `mocap` has each such body's position and wxyz. A margin is NaN while its constraint is not monitored.
    """

    start_s: float
    period_s: float
    qpos: Array
    mocap: Array
    margins: dict[str, Array]

    @classmethod
    def of(
        cls, start_s: float, period_s: float, frames: Sequence[Frame], margins: Sequence[Mapping[str, float]]
    ) -> Self:
        """Stacks a frame and the constraints' margins for each period."""
        series: dict[str, Array] = defaultdict(lambda: np.full(len(frames), np.nan))
        for row, shares in enumerate(margins):
            for name, share in shares.items():
                series[name][row] = share
        qpos, mocap = map(np.array, zip(*frames, strict=True))
        return cls(start_s, period_s, qpos, mocap, dict(series))


def frame_of(assembly: Assembly, observation: Observation, before: Frame | None = None) -> Frame:
    """The model's state as far as an observation tells it. What it does not tell stays as in the frame `before`."""
    model = assembly.model
    if before:
        qpos = before[0].copy()
        mocap = before[1].copy()
    else:
        qpos = assembly.start_qpos.copy()
        mocap = np.hstack([model.body_pos, model.body_quat])[model.body_mocapid >= 0]
    if assembly.base and assembly.base.legs and observation.stance:
        assembly.base.place_trunk(qpos, observation.stance.trunk)
        qpos[assembly.base.legs.qpos] = observation.stance.joints
    elif assembly.base and observation.base:
        assembly.base.place(qpos, observation.base)
    if (torso := assembly.torso) and (state := observation.joints.get(TORSO)):
        qpos[torso.qpos] = state.position[torso.virtual :]
    for limb in assembly.limbs.values():
        limb.place(qpos, observation.joints[limb.manipulator.arm_part].position)
        grip = end_effector(limb.manipulator).state(observation)
        by_gap = limb.shaped(grip.synergy).jaws.positions(grip.gap_m)
        qpos[limb.jaw_qpos] = by_gap if grip.joints is None else grip.joints

    poses = dict(observation.poses)
    joints = dict(observation.scene_joints)
    for estimate in sorted(observation.estimates, key=lambda each: -each.uncertainty_m):  # the best comes last
        poses[estimate.entity] = estimate.pose
        joints |= estimate.joints
    for name, position in joints.items():
        qpos[model.joint(name).qposadr[0]] = position
    for body in map(model.body, range(model.nbody)):
        if (pose := poses.get(body.name)) is None:
            continue
        if body.mocapid[0] >= 0:
            mocap[body.mocapid[0]] = *pose.position, *pose.quaternion_wxyz
        elif assembly.manifest.by_id[body.name].mobility == "movable":
            qpos[model.jnt_qposadr[body.jntadr[0]] :][:7] = *pose.position, *pose.quaternion_wxyz
    return qpos, mocap


def state_log_of_trace(assembly: Assembly, trace: Trace, start_s: float) -> StateLog:
    """A trace's motion from `start_s` on. Where the trace leaves out idle time, the state stands still."""
    period_s = trace.header.driver.period_s
    frames: list[Frame] = []
    margins: list[Mapping[str, float]] = []
    frame = None
    for tick in trace.ticks:
        before = frame
        frame = frame_of(assembly, tick.observation, frame)
        row = round((tick.observation.time_s - start_s) / period_s)
        while len(frames) <= row:
            reached = len(frames) == row
            frames.append(frame if reached else before or frame)
            margins.append(tick.margins if reached else {})
    return StateLog.of(start_s, period_s, frames, margins)
