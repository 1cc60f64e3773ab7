"""Finds the links of a robot that touch by design, as a base and what turns on it do."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from eisa.geometry.transform import Array

POSTURES = 60
ALWAYS = 0.9  # of the postures
TOUCHING_M = 0.005


class NearLinks:
    """Tells which links come within `margin_m` of each other, whatever their collision masks, as the planner does."""

    def __init__(self, model: mujoco.MjModel, margin_m: float) -> None:
        self._model = model = copy.copy(model)
        model.geom_contype = model.geom_conaffinity = (model.geom_contype | model.geom_conaffinity) > 0
        model.body_contype = model.body_conaffinity = (model.body_contype | model.body_conaffinity) > 0
        model.geom_margin = model.body_margin = margin_m / 2  # a pair's is the sum
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)
        self.data = mujoco.MjData(model)

    def at(self, qpos: Array) -> set[tuple[int, int]]:
        """The pairs of bodies that are near each other at these joint positions."""
        self.data.qpos = qpos
        mujoco.mj_kinematics(self._model, self.data)
        mujoco.mj_collision(self._model, self.data)
        return {(min(pair), max(pair)) for pair in self._model.geom_bodyid[self.data.contact.geom].tolist()}


def standing_contacts(model: mujoco.MjModel, postures: Sequence[Array], margin_m: float) -> Iterator[tuple[int, int]]:
    """Bodies that are near each other in almost all postures, and the base and first link if they ever are.

    MuJoCo exempts each link and its parent, but not if the parent is fixed to the world.
    """
    near = NearLinks(model, margin_m)
    counts = Counter(pair for qpos in postures for pair in near.at(qpos))
    for (first, second), count in sorted(counts.items()):
        parent = model.body_parentid[model.body_weldid[second]]
        if count >= ALWAYS * len(postures) or model.body_weldid[first] == model.body_weldid[parent] == 0:
            yield first, second


def exclude_standing_contacts(spec: mujoco.MjSpec) -> None:
    """Excludes the pairs that touch by design, which a URDF has no way to say itself."""
    model = spec.compile()
    random = np.random.default_rng(0)
    low, high = np.where(model.jnt_limited[:, None], model.jnt_range, [-np.pi, np.pi]).T
    postures = np.tile(model.qpos0, (POSTURES, 1))
    postures[:, model.jnt_qposadr] = random.uniform(low, high, (POSTURES, model.njnt))
    for first, second in standing_contacts(model, list(postures), 2 * TOUCHING_M):
        spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)
