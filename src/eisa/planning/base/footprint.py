"""Collision checking in SE(2) for a mobile robot with its arm and its load. A pose is x, y and heading."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, norm
from eisa.model.mobile_base import planar, standing
from eisa.planning.base.field_of_view import FloorView
from eisa.planning.base.point_obstacles import Clutter, Patch
from eisa.planning.collision import Collision
from eisa.planning.group import GroupState

BASE_CLEARANCE_M = 0.04  # kept from everything
FLOOR_M = 0.01  # what reaches no higher is driven over
ALL_ROUND = FloorView()


class FootprintChecker:
    """Where the robot fits on the floor. `obstacles` are solids of the world, and `checks` counts the queries.

    With `only`, it minds no other entities. `patches` are things that cameras have seen but not located, and `view`
    has the directions in which it may drive.
    """

    def __init__(
        self,
        group: GroupState,
        clearance_m: float = BASE_CLEARANCE_M,
        only: Collection[str] | None = None,
        *,
        patches: Mapping[str, Patch] | None = None,
        view: FloorView = ALL_ROUND,
    ) -> None:
        self.group = group
        assert group.scene.assembly.base
        self.chassis = group.scene.assembly.base.chassis
        self.patches = patches or {}
        self.view = view
        self._clearance_m = clearance_m
        scene = group.scene
        base = group.base
        self.start = planar(base)
        self.height_m = float(base.position[2])
        self.checks = 0
        self._tool = standing(self.start, self.height_m).inverse() @ group.tool
        solids = {name: scene.solid(name).moved(pose) for name, pose in group.state.poses.items()}
        low = {
            name for name, solid in solids.items() if solid.vertices[:, 2].max(initial=-1e9) < self.height_m + FLOOR_M
        }
        low |= set() if only is None else solids.keys() - only
        self.obstacles: dict[str, ConvexSet] = {
            name: solids[name] for name in sorted(solids.keys() - low - group.carried_by_robot)
        }
        self._checker = group.checker(clearance_m, "body").allow_contacts_at(group.joints)
        self._checker.allow(scene.assembly.robot_bodies | group.carried_by_robot, low, -math.inf)
        spheres = self._checker.spheres(group.joints)
        self.radius_m = float((np.linalg.norm(spheres[:, :2] - self.start[:2], axis=1) + spheres[:, 3]).max())
        self._step_m = 1.5 * max(clearance_m, BASE_CLEARANCE_M / 2)
        self._clutter = Clutter(self.patches, spheres, self.start, clearance_m)

    def without(self, names: Collection[str]) -> "FootprintChecker":
        """The checker as it would be if these things were gone."""
        patches = {name: patch for name, patch in self.patches.items() if name not in names}
        return FootprintChecker(
            self.group, self._clearance_m, self.obstacles.keys() - names, patches=patches, view=self.view
        )

    def collision(self, pose: Array) -> Collision | None:
        """What the robot would hit at this pose."""
        self.checks += 1
        return self._clutter.collision(pose) or self._checker.collision_at(standing(pose, self.height_m) @ self._tool)

    def first_collision(self, start: Array, end: Array) -> Collision | None:
        """What it would hit on the straight path between two poses. It looks coarsely first."""
        travel_m = norm((end - start)[:2]) + abs(end[2] - start[2]) * self.radius_m
        shares = np.linspace(0, 1, math.ceil(travel_m / self._step_m) + 1)[:0:-1]
        shares = shares[np.argsort(np.arange(len(shares)) % 6 != 0, kind="stable")]
        return next(filter(None, (self.collision(start + share * (end - start)) for share in shares)), None)


def turn_rad(start: float, end: float) -> float:
    """The signed angle from one heading to another, the shorter way round."""
    return (end - start + math.pi) % (2 * math.pi) - math.pi
