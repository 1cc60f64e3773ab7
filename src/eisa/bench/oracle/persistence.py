"""Whether the world that a run leaves will last: nothing creeps, rolls, falls or springs back."""

import math
from collections.abc import Collection, Iterator
from copy import copy

import mujoco
import numpy as np

from eisa.bench.oracle.mechanism import Joint, mechanisms
from eisa.bench.oracle.physics import AFTERMATH_S, DRIFT_M, STILL_M_PER_S, Record
from eisa.bench.oracle.shapes import label, rotation, tilt_degrees
from eisa.bench.oracle.side_effects import container_of

WATCH_S = 60.0  # for what still moves after the first wait
SAG_DEGREES = 10.0


def instabilities(record: Record, moved: Collection[int], pressed: Collection[int]) -> Iterator[str]:
    """What still moves by itself. The task moves the bodies in `moved`; `pressed` are meant to spring back."""
    restless = record.wait(copy(record.idle), 0.1) > STILL_M_PER_S  # with no help from the robot
    bodies = [body for body in record.loose if body in moved or not restless[body]]
    if not (faults := list(_drifting(record, record.data, bodies))):
        # What rolls about in a container stays in it.
        faults = _late_drift(record, [body for body in bodies if container_of(record, record.data, body) is None])
    yield from faults
    for joint in mechanisms(record):
        if joint.body in pressed or (restless[joint.body] and joint.body not in moved):
            continue
        drift = record.data.qpos[joint.address] - record.ended.qpos[joint.address]
        if abs(travel := drift + _travel_to_come(joint)) > joint.slack:
            unit = "m" if joint.slides else "rad"
            yield f"{label(record.model, joint.body)} does not stay: it goes {abs(travel):.3f} {unit} by itself"


def _late_drift(record: Record, bodies: list[int]) -> list[str]:
    """The drift found by simulating on while any of these bodies moves, for up to `WATCH_S`."""
    data = copy(record.data)
    for _ in range(round(2 * (WATCH_S - AFTERMATH_S))):
        fastest = record.wait(data, 0.5)[bodies].max(initial=0)
        if (faults := list(_drifting(record, data, bodies))) or fastest < STILL_M_PER_S:
            return faults
    return []


def _drifting(record: Record, data: mujoco.MjData, bodies: list[int]) -> Iterator[str]:
    model = record.model
    ended = record.ended
    for body in bodies:
        drift_m = np.linalg.norm(data.xipos[body] - ended.xipos[body])
        sag = tilt_degrees(model, body, rotation(ended, body), rotation(data, body))
        if drift_m > DRIFT_M or sag > SAG_DEGREES:
            motion = f"{drift_m:.3f} m and {sag:.0f} degrees in {data.time - ended.time:.0f} s"
            yield f"{label(model, body)} does not stay: it goes {motion} by itself"


def _travel_to_come(joint: Joint) -> float:
    """How much farther the joint will go, however long that takes. A damper only delays it, so this goes by forces."""
    model = joint.record.model
    data = joint.record.data
    dof = model.jnt_dofadr[joint.index]
    driving = data.qfrc_spring[dof] + data.qfrc_actuator[dof] - data.qfrc_bias[dof]
    friction = model.dof_frictionloss[dof]
    speed = data.qvel[dof]
    surplus = abs(driving) - friction
    damped = -data.qfrc_damper[dof] * np.sign(driving)
    if surplus > 1e-9 and damped > 0.1 * surplus:  # no stop or contact takes the load
        stiffness = model.jnt_stiffness[joint.index]
        travel = math.copysign(damped / stiffness if stiffness else math.inf, driving)
    else:
        travel = speed * WATCH_S
    low, high = joint.limits
    position = data.qpos[joint.address]
    return float(np.clip(travel, min(low - position, 0), max(high - position, 0)))
