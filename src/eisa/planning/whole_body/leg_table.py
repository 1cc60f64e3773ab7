"""The legs' joints and efforts for each posture of the trunk, from a grid that is solved as it is needed."""

from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.model.legs import Legs
from eisa.model.torso import TRUNK_DOFS, Torso

CELL = np.array([0.02, 0.02, 0.06])  # forward, up and pitch; within one, the legs are taken to move linearly
SOLVED_M = 1e-3
STRAIGHTEST = 0.985  # of a leg's full length; a straight knee cannot lift the trunk
Index = tuple[int, int, int]


class LegPosture(NamedTuple):
    """The legs at one posture of the `trunk`. `slope` is their joints' change for each unit of the trunk's.

    `efforts` times (1, x, y) gives theirs for each newton of weight that acts above x and y in the base's frame.
    """

    trunk: Array
    joints: Array
    slope: Array
    efforts: Array

    def at(self, trunk: Array) -> Array:
        """The legs' joints at a posture of the trunk that is near its own."""
        return np.asarray(self.joints + self.slope.dot(trunk - self.trunk))


class LegTable:
    """Inverse kinematics of legs that stand in their stance. The model has the robot by itself, at the origin."""

    def __init__(self, model: mujoco.MjModel, legs: Legs, torso: Torso) -> None:
        self._model = model
        self._data = mujoco.MjData(model)
        self._legs = legs
        self._torso = torso
        self._free_dof = int(torso.columns[0])
        self._free_qpos = int(model.jnt_qposadr[model.dof_jntid[self._free_dof]])
        self._cells: dict[Index, LegPosture | None] = {}
        standing = self._cells[0, 0, 0] = self._solve(np.zeros(3), legs.home)
        assert standing
        self._standing = standing
        self._measure()

    def near(self, trunk: Array) -> LegPosture:
        """The nearest cell in which the legs reach the floor."""
        forward, up, pitch = (trunk / CELL).round().astype(int).tolist()
        return self._reaching((forward, up, pitch))

    def spare_length(self, trunk: Array) -> tuple[Array, Array]:
        """By how much each leg could still lengthen, and the gradient of that in the trunk's joints."""
        pose = self._torso.trunk(trunk)
        hips = self._hips.dot(pose.rotation.T)
        spans = hips + (pose.position - self._ankles)
        lengths_m = np.sqrt(np.square(spans).sum(axis=1))
        x, _, z = spans.T / -lengths_m
        return self._longest_m - lengths_m, np.array([x, z, x * hips[:, 2] - z * hips[:, 0]]).T

    def _reaching(self, index: Index) -> LegPosture:
        forward, up, pitch = index
        for lower in range(3):
            if cell := self._cell((forward, up - lower, pitch)):
                return cell
        return self._reaching(_halved(index))

    def _cell(self, index: Index) -> LegPosture | None:
        """Each is solved from the one halfway to it, so that a result never depends on what was asked before."""
        if index not in self._cells:
            trunk = CELL * index
            reaches = self.spare_length(trunk)[0].min() > 0
            self._cells[index] = self._solve(trunk, self._reaching(_halved(index)).joints) if reaches else None
        return self._cells[index]

    def _solve(self, trunk: Array, seed: Array) -> LegPosture | None:
        model = self._model
        data = self._data
        legs = self._legs
        pose = self._torso.trunk(trunk)
        data.qpos[self._free_qpos :][:7] = *pose.position, *pose.quaternion_wxyz
        data.qpos[legs.qpos] = seed
        if legs.solve(model, data, legs.stance(Transform.of())) > SOLVED_M:
            return None
        mujoco.mj_comPos(model, data)
        contact = legs.jacobian(model, data)
        own = contact[:, legs.dofs]
        slope = -np.linalg.lstsq(own, contact[:, self._free_dof + TRUNK_DOFS], rcond=None)[0]
        # The floor's least wrenches that bear a weight, which is taken about the trunk and on the axes of its joint.
        x, y, _ = pose.position
        moments = pose.rotation.T @ np.array([[-y, 0, 1], [x, -1, 0], [0, 0, 0]])
        weight = np.vstack([[[0, 0, 0], [0, 0, 0], [1, 0, 0]], moments])
        wrenches = np.linalg.lstsq(contact[:, self._free_dof :][:, :6].T, weight, rcond=None)[0]
        return LegPosture(trunk, data.qpos[legs.qpos], np.asarray(slope), own.T @ wrenches)

    def _measure(self) -> None:
        """Finds each leg's hip and ankle as it stands, and the furthest that any one joint takes them apart."""
        model = self._model
        data = self._data
        legs = self._legs
        by_leg = np.split(model.dof_jntid[legs.dofs], np.cumsum([len(leg.joints) for leg in legs.drive.legs])[:-1])
        hips = [joints[0] for joints in by_leg]
        feet = model.site_bodyid[list(legs.soles)]

        def ankles() -> Array:
            return np.asarray(data.xpos[feet] if legs.flat else data.site_xpos[list(legs.soles)])

        self._hips = data.xanchor[hips] - self._torso.standing.position
        self._ankles = ankles()
        longest_m = np.zeros(len(hips))
        for joint in np.concatenate(by_leg):
            low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.pi, np.pi)
            for position in np.linspace(low, high, 24):
                data.qpos[legs.qpos] = self._standing.joints
                data.qpos[model.jnt_qposadr[joint]] = position
                mujoco.mj_kinematics(model, data)
                longest_m = np.maximum(longest_m, np.linalg.norm(ankles() - data.xanchor[hips], axis=1))
        standing_m = np.linalg.norm(self._hips + self._torso.standing.position - self._ankles, axis=1)
        self._longest_m = np.maximum(STRAIGHTEST * longest_m, standing_m + SOLVED_M)


def _halved(index: Index) -> Index:
    forward, up, pitch = (int(each / 2) for each in index)
    return forward, up, pitch
