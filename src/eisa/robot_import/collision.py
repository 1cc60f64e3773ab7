"""What a robot's file must say about collision: which links touch by design, and which hulls fill its hand."""

from itertools import product

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.transform import Array
from eisa.model.assembly import Rig
from eisa.model.collision_geometry import MESH, convex_pieces, vertices_in_body
from eisa.model.contacts import POSTURES, NearLinks, standing_contacts
from eisa.planning.collision_model import SELF_CLEARANCE_M
from eisa.robot_import.gripper import Hand
from eisa.robot_import.kinematic_tree import KinematicTree
from eisa.scene.solidity import solid_geoms

INTRUSION_M = 0.002
GAPS = 8


def concave_links(tree: KinematicTree, hand: Hand) -> list[str]:
    """The links whose mesh's hull reaches between the jaws where the mesh does not. The hand must be open."""
    model = tree.model
    found = []
    tool = tree.pose(model.body(hand.palm).id) @ hand.tcp
    settings = hand.settings
    across = hand.open_middle_m + np.linspace(-0.5, 0.5, 11) * settings["opening_m"]
    depths = settings["pad_length_m"] / 2 - np.linspace(0, settings["finger_length_m"], 10)
    between = tool.apply(np.array(list(product([0], across, depths))))
    for geom in solid_geoms(model):
        body = model.geom_bodyid[geom]
        if int(model.geom_type[geom]) != MESH or not tree.on_wrist(body):
            continue
        points = tree.pose(body).inverse().apply(between)
        points = points[_depths_m(vertices_in_body(model, geom), points) > INTRUSION_M]
        if len(points) and np.max([_depths_m(each, points) for each in convex_pieces(model, geom)], axis=0).min() < 0:
            found.append(model.body(body).name)
    return list(dict.fromkeys(found))


def touching_links(rig: Rig) -> list[list[str]]:
    """Pairs that are always too near for the planner, and parts of the hand that pass through each other."""
    model = rig.model
    limb = next(iter(rig.limbs.values()))
    random = np.random.default_rng(0)
    low, high = np.where(model.jnt_limited[limb.joints, None], model.jnt_range[limb.joints], [-np.pi, np.pi]).T
    gaps_m = np.linspace(limb.jaws.gaps_m[0], limb.jaws.gaps_m[-1], GAPS + 1)[1:]
    postures = list(np.tile(model.qpos0, (POSTURES, 1)))
    for index, qpos in enumerate(postures):
        limb.place(qpos, random.uniform(low, high))
        qpos[limb.jaw_qpos] = limb.jaws.positions(gaps_m[index % GAPS])

    def names(pair: tuple[int, int]) -> list[str]:
        return [model.body(body).name for body in pair]

    pairs = {pair for pair in standing_contacts(model, postures, SELF_CLEARANCE_M) if set(names(pair)) - limb.hand}
    overlaps = NearLinks(model, 0)
    for qpos in postures[:GAPS]:
        pairs |= {pair for pair in overlaps.at(qpos) if set(names(pair)) <= limb.hand and _collide(model, *pair)}
    return [names(pair) for pair in sorted(pairs) if set(names(pair)) != set(limb.pads)]


def _collide(model: mujoco.MjModel, first: int, second: int) -> bool:
    return bool((model.body_contype[[first, second]] & model.body_conaffinity[[second, first]]).any())


def _depths_m(cloud: Array, points: Array) -> Array:
    """The depth of each point in the cloud's hull, negative outside."""
    planes = ConvexHull(cloud).equations
    return np.asarray(-(points @ planes[:, :3].T + planes[:, 3]).max(axis=1))
