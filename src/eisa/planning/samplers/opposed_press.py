"""Holds by pressing: one hand on each of two opposite faces, from the shapes of the object and of the hands."""

import math
from collections.abc import Iterator
from itertools import product

import mujoco
import numpy as np

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about, rotation_between
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.pair.opposition import Opposition, sharing
from eisa.planning.state import ParallelGrasp, SharedGrasp
from eisa.scene.shapes import geom_pose, shape_of

SQUARE = math.cos(math.radians(12))  # how squarely the line between the hands must meet each face
PATCH_SQUARE = math.cos(math.radians(25))  # and each point of a hand
ACROSS = 0.3  # the least cosine between that line and the one between the shoulders
MOST_AXES = 6
HEIGHTS = (0.3, 0.0, 0.6)  # of the way from the center of mass to the top. Held above that, the load hangs steady.
ROLLS_RAD = np.radians(range(0, 360, 45))  # of the hand, about the face's normal
TILTS_RAD = np.radians(
    [0, 20, -20, 40, -40, 60, -60]
)  # about its closing axis, which keeps both fingertips on the face
GAP_SHARES = (1.0, 0.5, 0.15)  # of the opening. Spread fingers resist a twist best, but take a wider face.
FINGER_SHARE = 0.6  # of a finger's length, that may touch
TOUCHING_M = 0.001  # behind its foremost point, a hand is taken to touch
FRONT_M = 0.02  # and this far behind, it may yet touch a face that is curved
EDGE_M = 0.008  # that is kept between a fingertip and the edge of the face
LEAST_PATCH_M = 0.005
CLEAR_M = 0.0005  # between hand and face, where the planned approach ends and the squeeze takes over


def sample_opposed_presses(pair: PairState, entity: str) -> Iterator[Opposition]:
    """Best first: along the line between the shoulders, and a little above the center of mass."""
    pose = pair.state.poses[entity]
    solid = pair.scene.solid(entity).moved(pose)
    center = pair.load_center(entity)
    top_m = solid.vertices[:, 2].max() - center[2]
    hands = [_Fingertips(hand) for hand in pair.hands]
    found = False
    for axis, height in product(_axes(solid, pair.across), HEIGHTS):
        through = center + UP * height * top_m
        outside = [through - side * axis * 2 * solid.radius_about(through) for side in (1, -1)]
        faces = [_first_hit(solid, start[None], side * axis) for start, side in zip(outside, (1, -1), strict=True)]
        if all(squareness[0] > SQUARE for _, squareness in faces):
            found = True
            contacts = [outside[0] + axis * faces[0][0][0], outside[1] - axis * faces[1][0][0]]
            shares = sharing(pair, entity, *contacts)
            yield Opposition(*map(_Fingertips.presses, hands, [solid] * 2, [pose] * 2, contacts, shares))
    if not found:
        cause = f"{entity!r} has no two opposite faces, one toward each arm, to press between the hands"
        raise Failure(Code.NO_GRASP, cause, entity=entity)


def _axes(solid: ConvexSet, across: Array) -> list[Array]:
    """Level directions from the leader's side to the follower's in which it may have opposite faces."""
    normals = np.vstack([across, *(part.normals for part in solid.parts), unit_circle(12)])
    level = normals[np.abs(normals[:, 2]) < math.sqrt(1 - SQUARE**2)] * (1, 1, 0)
    level /= np.linalg.norm(level, axis=1, keepdims=True)
    is_own = np.isin(np.arange(len(level)), range(1, len(level) - 12))
    kept = list[Array]()
    for index in np.lexsort((-(level @ across).round(6), ~is_own)):  # its own faces first
        if level[index] @ across > ACROSS and all(level[index] @ other < SQUARE for other in kept):
            kept.append(level[index])
    return kept[:MOST_AXES]


def _first_hit(solid: ConvexSet, origins: Array, direction: Array) -> tuple[Array, Array]:
    """How far each line goes before it enters the solid, and the cosine with which it meets the face there."""
    spans = solid.spans(origins, direction)
    rows = np.arange(len(origins))
    first = spans.enter.argmin(axis=1)
    return spans.enter[rows, first], -spans.enter_normal[rows, first] @ direction


class _Fingertips:
    """The ways in which one hand can press on a face. Fingers do so in the pinch that has the most of them."""

    def __init__(self, hand: GroupState) -> None:
        if fingers := hand.limb.manipulator.hand:
            hand = hand.shaped(
                max(fingers.serving("pinch"), key=lambda name: sum(map(len, fingers.synergies[name].pads)))
            )
        self._hand = hand
        self._points: dict[float, Array] = {}

    def presses(
        self, solid: ConvexSet, pose: Transform, contact: Array, shared: SharedGrasp
    ) -> Iterator[ParallelGrasp]:
        """Its grasps at a point of the solid, with the widest spread that fits, and the least turn from home first."""
        inward = pose.rotation @ shared.inward
        to_object = pose.inverse()
        for rotation in self._rotations(inward):
            for share in GAP_SHARES:
                gap_m = share * self._hand.limb.manipulator.gripper.opening_m
                if touch := _touch(self._points_at(gap_m) @ rotation.T, solid, contact, inward):
                    position, patch_m = touch
                    tool = to_object @ Transform(position, rotation)
                    yield ParallelGrasp(
                        tool, to_object.apply(contact), gap_m, self._hand.synergy, shared._replace(patch_m=patch_m)
                    )
                    break

    def _rotations(self, inward: Array) -> list[Array]:
        home = self._hand.arm.tool(self._hand.arm.home).rotation
        closing = cross(UP, inward) / norm(cross(UP, inward))
        square = np.column_stack([cross(closing, inward), closing, inward])
        options = []
        for roll_rad, tilt_rad in product(ROLLS_RAD, TILTS_RAD):
            rolled = rotation_about(inward, roll_rad) @ square
            rotation = rotation_about(rolled[:, 1], tilt_rad) @ rolled
            aligned = rotation_between(home[:, 2], rotation[:, 2]) @ home
            twist = 1 - rotation[:, 1] @ aligned[:, 1]
            swing = 1 - rotation[:, 2] @ home[:, 2]
            upright = abs(rotation[2, 1])  # fingers side by side resist a twist, and are not pried apart by the weight
            options.append((round(0.3 * twist + swing + 0.2 * abs(tilt_rad) + 0.5 * upright, 6), rotation))
        return [rotation for _, rotation in sorted(options, key=lambda option: option[0])]

    def _points_at(self, gap_m: float) -> Array:
        """The corners of the fingertips' shapes with its jaws at this gap, in the tool's frame."""
        if gap_m not in self._points:
            hand = self._hand
            model = hand.scene.assembly.model
            data = mujoco.MjData(model)
            hand.scene.pose(data, hand.opened(gap_m).state)
            mujoco.mj_kinematics(model, data)
            to_tool = hand.tool.inverse()
            geoms = hand.scene.geoms_of(hand.limb.hand)
            points = ConvexSet.of(shape_of(model, geom, to_tool @ geom_pose(data, geom)) for geom in geoms).vertices
            fingers_m = points[:, 2].max() - FINGER_SHARE * hand.limb.manipulator.gripper.finger_length_m
            self._points[gap_m] = points[points[:, 2] > fingers_m]
        return self._points[gap_m]


def _touch(points: Array, solid: ConvexSet, contact: Array, inward: Array) -> tuple[Array, float] | None:
    """Where the tool is as a hand of these points touches the face round `contact`, and the radius of its patch.

    None if a fingertip would be on an edge, or on a slope.
    """
    depths_m = points @ inward
    behind_m = depths_m.max() - depths_m
    tips = points[behind_m < 3 * TOUCHING_M]
    sideways = np.array([cross(UP, inward), UP])
    spread = tips @ sideways.T
    middle = (spread.min(axis=0) + spread.max(axis=0)) / 2 @ sideways + inward * depths_m.max()
    position = contact - middle
    margins = np.vstack([np.zeros(3), sideways, -sideways]) * EDGE_M
    extremes = tips[[*spread.argmin(axis=0), *spread.argmax(axis=0)]]
    ahead_m, squareness = _first_hit(solid, (extremes[:, None] + margins).reshape(-1, 3) + position, inward)
    if not (np.abs(ahead_m).max() < FRONT_M and squareness.min() > PATCH_SQUARE):
        return None
    front = points[behind_m < FRONT_M]
    ahead_m, _ = _first_hit(solid, front + position, inward)
    touching = front[ahead_m < ahead_m.min() + TOUCHING_M] @ sideways.T
    patch_m = max(LEAST_PATCH_M, norm(np.ptp(touching, axis=0)) / 4)
    return position + inward * (ahead_m.min() - CLEAR_M), patch_m
