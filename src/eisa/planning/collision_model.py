"""A copy of the model in which MuJoCo reports near misses, and only between the parts that a plan moves."""

import copy
from collections.abc import Iterable
from typing import Literal

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Transform
from eisa.model import Assembly
from eisa.scene.body_tree import lineage
from eisa.scene.entities import ROBOT_PREFIX

Parts = Literal["all", "hand", "load", "body", "rolling", "torso"]
ROBOT = 1
SCENE = 2
LEGS = 4
SELF_CLEARANCE_M = 0.004
Masks = NDArray[np.int_]
Flags = NDArray[np.bool_]


def _drop_explicit_pairs(model: mujoco.MjModel) -> None:
    """They skip the masks by which a plan chooses what to check, so each becomes a pair that is never near."""
    model.pair_geom1[:] = model.pair_geom2[:] = model.pair_signature[:] = model.pair_gap[:] = 0
    model.pair_margin[:] = -mujoco.mjMAXVAL


class CollisionModel:
    """The model for collision checks. `owners` numbers entities and robot bodies; `user` last set it up."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self.model = model = copy.copy(assembly.model)
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MULTICCD)
        model.geom_gap[:] = 0
        _drop_explicit_pairs(model)
        self.data = mujoco.MjData(model)
        self.names = sorted(set(assembly.owners))
        self.owners = {name: index for index, name in enumerate(self.names)}
        self._geom_owner = [self.owners[name] for name in assembly.owners]
        self.geom_owner = np.array(self._geom_owner)
        self.of_robot = np.array([name.startswith(ROBOT_PREFIX) for name in self.names])
        self._solid = (model.geom_contype | model.geom_conaffinity) > 0
        self._roots = {limb.root for limb in assembly.planned_limbs.values()}
        self.palms = {  # each hand's body, and the tool's pose in it
            name: (int(model.site_bodyid[at]), Transform.from_wxyz(model.site_pos[at], model.site_quat[at]))
            for name, at in ((name, limb.site) for name, limb in assembly.planned_limbs.items())
        }
        legs = assembly.base.legs if assembly.base else None
        hips = {int(model.dof_bodyid[dof]) for dof in legs.dofs} if legs else set()
        self.leg_bodies = frozenset(
            name for name in assembly.robot_bodies if hips.intersection(lineage(model, model.body(name).id))
        )
        self.user: object = None
        self._filters: dict[object, list[NDArray[np.generic]]] = {}
        self._masks: dict[frozenset[str], NDArray[np.bool_]] = {}
        self._columns: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def mask(self, names: Iterable[str]) -> NDArray[np.bool_]:
        """Which of the owners are among these names. It is shared, so not to be written to."""
        if (key := frozenset(names)) not in self._masks:
            self._masks[key] = np.array([name in key for name in self.names])
        return self._masks[key]

    def own(self, resource: str, parts: Parts) -> NDArray[np.bool_]:
        """The robot's bodies. Unless the whole body moves, its other arms are left out, as obstacles."""
        others = (limb.bodies for key, limb in self._assembly.limbs.items() if key != resource and parts != "body")
        return self.mask(self._assembly.robot_bodies.difference(*others))

    def near(self) -> list[tuple[int, int, float]]:
        """The owners of each two geoms that are near each other as `data` is posed, and their distance."""
        data = self.data
        owner = self._geom_owner
        mujoco.mj_collision(self.model, data)
        if (count := data.ncon) not in self._columns:  # contacts always begin MuJoCo's arena, so their views stay good
            self._columns[count] = data.contact.geom, data.contact.dist
        geoms, distances = self._columns[count]
        return [(owner[a], owner[b], gap_m) for (a, b), gap_m in zip(geoms.tolist(), distances.tolist(), strict=True)]

    def select(
        self, resource: str, load: frozenset[str], parts: Parts, reach_m: float, aboard: frozenset[str] = frozenset()
    ) -> None:
        """From now on, reports what comes within `reach_m` of these parts of one limb. Other hands hold `aboard`."""
        key = (resource, load, parts, reach_m, aboard)
        model = self.model
        if key not in self._filters:
            self._filters[key] = self._filter(*key)
        model.geom_contype, model.geom_conaffinity, model.geom_margin, *bodies = self._filters[key]
        model.body_contype, model.body_conaffinity, model.body_margin = bodies
        for root in self._roots:
            model.body_pos[root] = self._assembly.model.body_pos[root]
            model.body_quat[root] = self._assembly.model.body_quat[root]

    def _filter(
        self, resource: str, load: frozenset[str], parts: Parts, reach_m: float, aboard: frozenset[str]
    ) -> list[NDArray[np.generic]]:
        limb = self._assembly.planned_limbs[resource]
        arm, hand, held = (self.mask(names)[self.geom_owner] for names in (limb.bodies - limb.hand, limb.hand, load))
        robot = self.own(resource, parts)[self.geom_owner]
        kind = np.where(robot, ROBOT, SCENE) * ~(hand | held)
        moving = {"all": arm | hand | held, "hand": hand, "load": held}.get(parts, robot | held)
        meets = moving * SCENE | (arm | hand | held) * ROBOT * (parts in ("all", "rolling"))
        if parts == "torso":
            kind, meets = self._with_torso(kind, arm | hand | held, aboard)
        geoms = [kind * self._solid, meets * self._solid, np.where(robot | held, SELF_CLEARANCE_M / 2, reach_m)]
        bodies = [np.zeros(self.model.nbody, values.dtype) for values in geoms]
        for merge, whole, values in zip((np.bitwise_or, np.bitwise_or, np.maximum), bodies, geoms, strict=True):
            merge.at(whole, self.model.geom_bodyid, values)
        return geoms + bodies

    def _with_torso(self, kind: Masks, working: Flags, aboard: frozenset[str]) -> tuple[Masks, Masks]:
        """Every part may meet the scene, the working arm any other part, and what is above the legs those."""
        legs = self.mask(self.leg_bodies)[self.geom_owner]
        above = (self.of_robot | self.mask(aboard))[self.geom_owner] & ~working & ~legs
        kind = np.where(above, ROBOT, kind) | legs * LEGS
        return kind, (working | above | legs) * SCENE | working * ROBOT | above * LEGS
