"""What the oracle tells of the robot from its model alone: which bodies are each arm's, and whether it fell."""

from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.bench.oracle.shapes import Array, rotation

TOPPLED_DEGREES = 30.0
LEGGED_M = 0.25  # a free root that starts this far above the robot's lowest shape stands on legs
LOWEST_SHARE = 0.25  # of that height, under which no squat takes it
STANDING_SHARE = 0.6  # under which it is not left standing


def arms_of(model: mujoco.MjModel) -> Array:
    """For each body, the first body of its arm, or 0. An arm begins where its way parts from the other tool points'."""
    tools = (site for site in range(model.nsite) if model.site(site).name.endswith("tcp"))
    ways = [_way_to(model, int(model.site_bodyid[site])) for site in tools]
    arms = np.zeros(model.nbody, int)
    for way in ways:
        shared = {body for other in ways if other[-1] != way[-1] for body in other}
        first = next((body for body in way if body not in shared), way[-1])
        arms[first] = first
    for body in range(1, model.nbody):
        arms[body] = arms[body] or arms[model.body_parentid[body]]
    return arms


def falls(
    model: mujoco.MjModel, robot_bodies: Array, start: mujoco.MjData, end: mujoco.MjData, track: Array
) -> Iterator[str]:
    """Says so if a robot with a free root went down at any time in `track`, or is not upright in the `end`."""
    for joint in np.flatnonzero(model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)):
        if not robot_bodies[root := model.jnt_bodyid[joint]]:
            continue
        ground_m = start.geom_xpos[model.body_rootid[model.geom_bodyid] == root, 2].min()
        height_m = start.xpos[root, 2] - ground_m
        lowest_m = track[:, model.jnt_qposadr[joint] + 2].min() - ground_m
        sank = lowest_m < LOWEST_SHARE * height_m or end.xpos[root, 2] - ground_m < STANDING_SHARE * height_m
        upright = (rotation(end, root) @ rotation(start, root).T)[2, 2] > np.cos(np.radians(TOPPLED_DEGREES))
        if (sank and height_m > LEGGED_M) or not upright:
            yield "the robot fell"


def _way_to(model: mujoco.MjModel, body: int) -> list[int]:
    """The bodies from the one under the world down to this one."""
    return [*_way_to(model, int(model.body_parentid[body])), body] if body else []
