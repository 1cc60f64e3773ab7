"""A copy of the model in which MuJoCo reports near misses, and only between the parts that a plan moves."""

import copy
from collections.abc import Iterable
from typing import Literal

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.model import Assembly
from eisa.scene.entities import ROBOT_PREFIX

Parts = Literal["all", "hand", "load", "body"]
ROBOT, SCENE = 1, 2
SELF_CLEARANCE_M = 0.004


class Collider:
    """`owners` numbers the entities and robot bodies, and `user` is whoever last set it up."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self.model = model = copy.copy(assembly.model)
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MULTICCD)
        model.geom_gap[:] = 0
        self.data = mujoco.MjData(model)
        self.names = sorted(set(assembly.owners))
        self.owners = {name: index for index, name in enumerate(self.names)}
        self.geom_owner = np.array([self.owners[name] for name in assembly.owners])
        self.of_robot = np.array([name.startswith(ROBOT_PREFIX) for name in self.names])
        self._solid = (model.geom_contype | model.geom_conaffinity) > 0
        self._roots = [limb.root for limb in assembly.limbs.values()]
        self.user: object = None
        self._filters: dict[object, list[NDArray[np.generic]]] = {}

    def mask(self, names: Iterable[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(frozenset(names).__contains__, self.names), bool, len(self.names))

    def own(self, resource: str) -> NDArray[np.bool_]:
        """The robot's bodies but for those of its other arms, which are kept clear of like the scene."""
        others = (name for key, limb in self._assembly.limbs.items() if key != resource for name in limb.bodies)
        return np.asarray(self.of_robot & ~self.mask(others))

    def select(self, resource: str, load: frozenset[str], parts: Parts, reach_m: float) -> None:
        """From now on, reports what comes within `reach_m` of these parts of one limb."""
        key, model = (resource, load, parts, reach_m), self.model
        if key not in self._filters:
            self._filters[key] = self._filter(*key)
        model.geom_contype, model.geom_conaffinity, model.geom_margin, *bodies = self._filters[key]
        model.body_contype, model.body_conaffinity, model.body_margin = bodies
        model.body_pos[self._roots] = self._assembly.model.body_pos[self._roots]
        model.body_quat[self._roots] = self._assembly.model.body_quat[self._roots]

    def _filter(self, resource: str, load: frozenset[str], parts: Parts, reach_m: float) -> list[NDArray[np.generic]]:
        limb = self._assembly.limbs[resource]
        arm, hand, held = (self.mask(names)[self.geom_owner] for names in (limb.bodies - limb.hand, limb.hand, load))
        robot = self.own(resource)[self.geom_owner]
        kind = np.where(robot, ROBOT, SCENE) * ~(hand | held)
        moving = {"all": arm | hand | held, "hand": hand, "load": held, "body": robot | held}[parts]
        meets = moving * (ROBOT | SCENE if parts == "all" else SCENE)
        geoms = [kind * self._solid, meets * self._solid, np.where(robot | held, SELF_CLEARANCE_M / 2, reach_m)]
        bodies = [np.zeros(self.model.nbody, values.dtype) for values in geoms]
        for merge, whole, values in zip((np.bitwise_or, np.bitwise_or, np.maximum), bodies, geoms, strict=True):
            merge.at(whole, self.model.geom_bodyid, values)
        return geoms + bodies
