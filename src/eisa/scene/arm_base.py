"""Where an arm that came with a scene ends and the furniture begins, and where it stands."""

import math
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.scene.body_tree import subtree_mask
from eisa.scene.shapes import box_corners
from eisa.scene.solidity import solid_geoms

Mask = NDArray[np.bool_]
BASE_RADIUS = 0.35
BASE_DEPTH = 0.6  # the most that a base extends round and below the first joint, in arm lengths
FITTING_RADIUS = 0.15
PEDESTAL_WIDTH = 0.5  # likewise, of a part on the base, and of a pedestal to either side
LEVEL_M = 0.05  # surfaces within this of the base's height could hold what the arm works on
UPRIGHT = math.cos(math.radians(5))
FACING = math.cos(math.radians(60))  # the base's own x is its front if the work is within this
RESTING_M = 0.01
HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)


@dataclass(frozen=True)
class ArmBase:
    """The foot of the arm whose topmost jointed body is `first`. `data` has that arm in its reference posture."""

    model: mujoco.MjModel
    data: mujoco.MjData
    first: int

    @cached_property
    def links(self) -> Mask:
        """Whether each body is the arm's: those that move, and its base link with whatever small thing is on that."""
        model = self.model
        links = subtree_mask(self.model, self.first)
        while parent := int(model.body_parentid[links.argmax()]):
            added = np.arange(model.nbody) == parent
            if model.body_jntnum[subtree_mask(model, parent) & ~links].any() or not self._is_within(added, BASE_RADIUS):
                break
            for child in np.flatnonzero((model.body_parentid == parent) & ~links).tolist():
                if self._is_within(branch := subtree_mask(self.model, child), FITTING_RADIUS):
                    added |= branch
            links = links | added
            if len(self._corners(added)):  # it has solids, so what is above it is what it stands on
                break
        return links

    @property
    def root(self) -> int:
        """The arm's top body. Some files hang the pedestal from it."""
        return int(self.links.argmax())

    @cached_property
    def pedestal(self) -> int | None:
        """The top body of what only carries the arm: nothing on it moves, and it has no surface to work on."""
        body = self.root
        found = None
        while body:
            rest = subtree_mask(self.model, body) & ~self.links
            x, y, z = self.mount.inverse().apply(self._corners(rest)).T / self.length_m
            beside_base = (z * self.length_m > -LEVEL_M) & (np.hypot(x, y) > BASE_RADIUS)
            in_workspace = (x > BASE_RADIUS) | (np.abs(y) > PEDESTAL_WIDTH)
            if self.model.body_jntnum[rest].any() or (beside_base | in_workspace).any():
                break
            found = body if rest.any() else None
            body = int(self.model.body_parentid[body])
        return found

    @cached_property
    def mount(self) -> Transform:
        """Where another robot would stand in its place: z leads up the arm, and x points at the work."""
        z = UP if self._axis @ UP > UPRIGHT else self._axis
        axes = [axis - z * (axis @ z) for axis in self.data.xmat[self.root].reshape(3, 3).T]
        own_x = next(axis / norm(axis) for axis in axes if norm(axis) > 0.5)
        ahead = self.to_work - z * (self.to_work @ z)
        x = own_x
        if own_x @ ahead < FACING * norm(ahead):
            x = max((-own_x, cross(z, own_x), -cross(z, own_x)), key=lambda side: float(side @ ahead))
        return Transform(self.data.xpos[self.root] - z * self._drop_m(z), np.column_stack([x, cross(z, x), z]))

    @cached_property
    def to_work(self) -> Array:
        """The vector from the base to the middle of all else that can move."""
        others = np.flatnonzero((self.model.body_jntnum > 0) & ~subtree_mask(self.model, self.root))
        others = others[self.model.body_weldid[self.model.body_parentid[others]] == 0]
        return self.data.xipos[others].mean(axis=0) - self.data.xpos[self.root] if len(others) else np.zeros(3)

    def _drop_m(self, z: Array) -> float:
        """The distance from the root's origin, which may be in its middle, to the surface that the base rests on."""
        model = self.model
        data = self.data
        own = self.links
        depth_m = -((self._corners(own & (model.body_weldid == 0)) - data.xpos[self.root]) @ z).min(initial=0)
        distances_m = [
            mujoco.mju_rayGeom(
                data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom], data.xpos[self.root], -z, kind
            )
            for geom in solid_geoms(model)
            if not own[model.geom_bodyid[geom]] and (kind := model.geom_type[geom]) <= int(mujoco.mjtGeom.mjGEOM_BOX)
            if kind != int(mujoco.mjtGeom.mjGEOM_HFIELD)
        ]
        return min((found for found in distances_m if 0 <= found <= depth_m + RESTING_M), default=0.0)

    @cached_property
    def _anchor(self) -> Array:
        return np.array(self.data.xanchor[self.model.body_jntadr[self.first]])

    @cached_property
    def _axis(self) -> Array:
        """The first hinge's axis, pointing away from what the arm is fixed to. Otherwise, up."""
        joint = self.model.body_jntadr[self.first]
        if self.model.jnt_type[joint] != HINGE:
            return UP
        axis = self.data.xaxis[joint]
        links = subtree_mask(self.model, self.first)
        from_parent = self._anchor - self.data.xpos[self.model.body_parentid[self.first]]
        on_axis = self.model.body_parentid[self.first] and abs(from_parent @ axis) > 0.5 * norm(from_parent)
        outward = from_parent if on_axis else self.data.xipos[links].mean(axis=0) - self._anchor
        return np.asarray(axis * math.copysign(1, outward @ axis))

    @cached_property
    def length_m(self) -> float:
        """The length along the links to the furthest."""
        lengths_m = {self.first: 0.0}
        for body in np.flatnonzero(subtree_mask(self.model, self.first))[1:]:  # parents come first
            lengths_m[body] = lengths_m[self.model.body_parentid[body]] + norm(self.model.body_pos[body])
        return max(lengths_m.values())

    def _is_within(self, bodies: Mask, radius: float) -> bool:
        """Whether these are close under the first joint, and within this many arm lengths of its axis."""
        points = np.vstack([self._corners(bodies), self.data.xpos[bodies]]) - self._anchor
        along = points @ self._axis
        radii = np.linalg.norm(points - np.outer(along, self._axis), axis=1)
        return bool(radii.max() < radius * self.length_m and -along.min() < BASE_DEPTH * self.length_m)

    def _corners(self, bodies: Mask) -> Array:
        """The corners of the bounding boxes of these bodies' solid geoms, in the world."""
        geoms = [geom for geom in solid_geoms(self.model) if bodies[self.model.geom_bodyid[geom]]]
        return box_corners(self.model, self.data, geoms).reshape(-1, 3)
