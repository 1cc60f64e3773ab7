"""Walks of the kinematic tree, in a spec and in a compiled model."""

from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray


def subtree(body: mujoco.MjsBody) -> list[mujoco.MjsBody]:
    """A body and all below it."""
    return [body, *body.find_all(mujoco.mjtObj.mjOBJ_BODY)]


def welded_below(body: mujoco.MjsBody) -> Iterator[mujoco.MjsBody]:
    """The bodies below this one with no joint in between, in the file's order."""
    for child in body.bodies:
        if not child.joints:
            yield child
            yield from welded_below(child)


def rigid_group(model: mujoco.MjModel, root: int) -> list[int]:
    """A body, and then those below it with no joint in between."""
    members = {root}
    for body in range(root + 1, model.nbody):
        if model.body_parentid[body] < root:  # bodies are numbered depth first
            break
        if model.body_parentid[body] in members and not model.body_jntnum[body]:
            members.add(body)
    return sorted(members)


def lineage(model: mujoco.MjModel, body: int) -> list[int]:
    """A body, its parent, and so on up, without the world."""
    bodies = []
    while body:
        bodies.append(int(body))
        body = model.body_parentid[body]
    return bodies


def subtree_mask(model: mujoco.MjModel, root: int) -> NDArray[np.bool_]:
    """For each body, whether it is this one or below it."""
    mask: NDArray[np.bool_] = np.arange(model.nbody) == root
    for body in range(root + 1, model.nbody):  # parents come first
        mask[body] = mask[model.body_parentid[body]]
    return mask
