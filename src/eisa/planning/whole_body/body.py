"""A planning scene's torso: the kinematics of each arm on it, and how it poses the robot."""

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.model import Assembly
from eisa.model.assembly import Limb
from eisa.model.legs import Legs
from eisa.model.torso import Torso
from eisa.planning.whole_body.kinematics import WholeBodyKinematics
from eisa.planning.whole_body.stance_limits import StanceLimits


class WholeBody:
    """`arms` go by resource, and only legs have a `stance`. It has scratch data, so each thread needs its own."""

    def __init__(self, assembly: Assembly) -> None:
        rig = assembly.rig
        alone = Torso.find(rig.model, assembly.robot, Transform.of(), "")
        assert alone and assembly.torso
        self._torso = assembly.torso
        self._base = base = assembly.base
        self.stance = None
        if base and base.legs:
            self.stance = StanceLimits(rig.model, Legs.find(rig.model, base.legs.drive, ""), alone)
        self.arms = {name: WholeBodyKinematics(rig, name, alone, self.stance) for name in assembly.limbs}

    def columns(self, by_dof: Array, limb: Limb, base: Transform | None, posture: Array) -> Array:
        """From rows over the assembly's degrees of freedom to rows over the torso's joints and then this arm's."""
        torso = by_dof.take(self._torso.columns, -1)
        if self.stance and self._base and self._base.legs:
            first = self._torso.columns[0]
            torso[:, 0] = by_dof[:, first : first + 3].dot((base or self._base.mount).rotation[:, 0])
            trunk = slice(self._torso.virtual)
            torso[:, trunk] += by_dof[:, self._base.legs.dofs].dot(self.stance.table.near(posture[trunk]).slope)
        return np.hstack([torso, limb.fold(by_dof)])

    def place(self, qpos: Array, base: Transform | None, posture: Array) -> None:
        """Writes a posture into the assembly's `qpos`: the waist, and on legs those and the trunk."""
        torso = self._torso
        qpos.put(torso.qpos, posture[torso.virtual :])
        if self.stance and self._base:
            trunk = posture[: torso.virtual]
            self._base.place_trunk(qpos, (base or self._base.mount) @ torso.trunk(trunk))
            qpos.put(self._base.qpos, self.stance.table.near(trunk).at(trunk))
