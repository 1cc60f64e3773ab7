"""Varies the posture in which the arms start, by the seed."""

from dataclasses import replace

import mujoco
import numpy as np

from eisa.model import Assembly
from eisa.planning.scene import PlanningScene

SWAY_RAD = 0.15
SWAY_M = 0.05  # the most that a joint is turned, and that it moves the tool
CLEAR_M = 0.03
MAX_SAMPLES = 20


def with_start_varied(assembly: Assembly, seed: int) -> Assembly:
    """The assembly with each arm moved a little, but no nearer to anything than `CLEAR_M` or than it was."""
    scene = PlanningScene(assembly)
    random = np.random.default_rng([seed, 1])
    qpos = assembly.start_qpos.copy()
    collider = scene.collider
    for name, limb in assembly.limbs.items():
        arm = scene.arms[name]
        collider.select(name, frozenset(), "all", CLEAR_M)
        sway = np.minimum(SWAY_RAD, SWAY_M / np.maximum(arm.levers_m, 1e-6))
        before = _gaps(scene, qpos)
        for _ in range(MAX_SAMPLES):
            joints = qpos[limb.qpos] + random.uniform(-sway, sway)
            limb.place(moved := qpos.copy(), np.clip(joints, arm.lower, arm.upper))
            if all(gap_m >= before.get(pair, CLEAR_M) - 1e-4 for pair, gap_m in _gaps(scene, moved).items()):
                qpos = moved
                break
    return replace(assembly, start_qpos=qpos, varied=True)


def _gaps(scene: PlanningScene, qpos: np.ndarray) -> dict[tuple[int, int], float]:
    model = scene.collider.model
    data = scene.collider.data
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    farthest_first = sorted(scene.collider.near(), key=lambda each: -each[2])
    return {(min(a, b), max(a, b)): gap_m for a, b, gap_m in farthest_first}
