"""What a scene's equality constraints and collision masks say about which things can move, and meet."""

from collections.abc import Iterable
from itertools import product

import mujoco
import numpy as np

from eisa.isa.errors import Code, Failure
from eisa.planning.scene import PlanningScene

THE_WORLD = "the world"
BY_BODIES = (int(mujoco.mjtEq.mjEQ_WELD), int(mujoco.mjtEq.mjEQ_CONNECT))


def tied_to(scene: PlanningScene, entity: str) -> frozenset[str]:
    """The other entities that welds, ball joints and couplings tie it to, directly or not. `THE_WORLD` may be one."""
    own = scene.subtree(entity)
    ties = _ties(scene)
    found = set(own)
    pending = list(own)
    for name in pending:
        for pair in ties:
            if name in pair and not pair <= found:
                fresh = pair - found
                found |= fresh
                pending += [each for each in fresh if each != THE_WORLD and scene.entities[each].mobility != "fixed"]
    return frozenset(found - own)


def check_free(scene: PlanningScene, entity: str) -> None:
    """Raises `Failure` if a loose object is tied to something that cannot come along."""
    if entity not in scene.movable:
        return
    loose = scene.subtrees(scene.movable)
    if anchor := next((name for name in sorted(tied_to(scene, entity)) if name not in loose), None):
        where = anchor if anchor == THE_WORLD else repr(anchor)
        cause = f"{entity!r} cannot be moved: an equality constraint of the scene ties it to {where}"
        raise Failure(Code.PARAMETER, f"{cause}; remove that, or set its active to false", entity=entity)


def check_meets(scene: PlanningScene, these: Iterable[str], entity: str, who: str) -> None:
    """Raises if the scene's masks let `these`, which a message calls `who`, pass through the entity."""
    members = scene.subtree(entity)
    if scene.geoms_of(members) and not can_collide(scene, these, members):
        cause = f"{who} cannot touch {entity!r}: the scene's contype, conaffinity or exclude lets them pass through"
        raise Failure(Code.PARAMETER, f"{cause} each other; give {entity!r} the default masks of 1", entity=entity)


def can_collide(scene: PlanningScene, these: Iterable[str], those: Iterable[str]) -> bool:
    """Whether MuJoCo's explicit pairs, or its collision masks and exclusions, let any of their geoms meet."""
    model = scene.assembly.model
    excluded = set(model.exclude_signature.tolist())
    paired = set(map(frozenset, zip(model.pair_geom1.tolist(), model.pair_geom2.tolist(), strict=True)))
    for first, second in product(scene.geoms_of(these), scene.geoms_of(those)):
        masks = model.geom_contype[[first, second]] & model.geom_conaffinity[[second, first]]
        low, high = sorted(model.geom_bodyid[[first, second]].tolist())
        if {first, second} in paired or (masks.any() and (low << 16) + high not in excluded):
            return True
    return False


def _ties(scene: PlanningScene) -> list[frozenset[str]]:
    """The two entities of each active equality constraint of the scene."""
    model = scene.assembly.model
    ties = []
    for index in np.flatnonzero(model.eq_active0):
        ends = np.array([model.eq_obj1id[index], model.eq_obj2id[index]])
        kind = int(model.eq_type[index])
        if kind == int(mujoco.mjtEq.mjEQ_JOINT) and ends.min() >= 0:
            bodies = model.jnt_bodyid[ends]
        elif kind in BY_BODIES:
            bodies = model.site_bodyid[ends] if model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE) else ends
        else:
            continue
        names = [model.body(model.body_weldid[body]).name for body in bodies]
        if not scene.assembly.robot_bodies.intersection(names):
            ties.append(frozenset(name if name in scene.entities else THE_WORLD for name in names))
    return ties
