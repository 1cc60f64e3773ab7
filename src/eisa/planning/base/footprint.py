"""Collision checking in SE(2) for a mobile robot with its arm and its load. A pose is x, y and heading."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from eisa.geometry.convex import ConvexSet, Polytope
from eisa.geometry.transform import Array, Transform, norm
from eisa.model.mobile_base import planar, standing
from eisa.planning.base.broad_phase import BroadPhase
from eisa.planning.base.field_of_view import FloorView
from eisa.planning.base.ground import ground_of
from eisa.planning.base.point_obstacles import Clutter, Patch
from eisa.planning.base.steps import StepChecker, too_high
from eisa.planning.base.treads import FLOOR_M, is_broad
from eisa.planning.collision import ALLOWANCE_M, Collision
from eisa.planning.group import GroupState

BASE_CLEARANCE_M = 0.04  # kept from everything
SWAYED_M = 0.02  # and from the side of a robot on legs, at the end of its sway
ALL_ROUND = FloorView()


class FootprintChecker:
    """Where the robot fits on the floor. `obstacles` are solids of the world, and `checks` counts the queries.

    With `only`, it minds no other entities. `patches` are things that cameras have seen but not located, and `view`
    has the directions in which it may drive. On legs it has a `ground`, and `steps` if that is not level.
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
        self.ground = ground = ground_of(scene, group.state.poses)
        self.steps = StepChecker(ground, self.start) if ground and not ground.is_level else None
        underfoot = ground.entities if ground else frozenset[str]()
        low = {name for name in solids.keys() - underfoot if self._is_flat(name, solids[name])}
        low |= set() if only is None else solids.keys() - only
        solids |= ground.rest if ground else {}
        self.obstacles: dict[str, ConvexSet] = {
            name: solids[name] for name in sorted(solids.keys() - low - group.carried_by_robot) if solids[name].parts
        }
        self._checker = group.checker(clearance_m, "body").allow_contacts_at(group.joints)
        self._checker.allow(scene.assembly.robot_bodies | group.carried_by_robot, low, -math.inf)
        if underfoot:
            self._checker.allow(scene.collider.leg_bodies, underfoot, -math.inf)
        spheres = self._checker.spheres(group.joints)
        self.radius_m = float((np.linalg.norm(spheres[:, :2] - self.start[:2], axis=1) + spheres[:, 3]).max())
        self._step_m = 1.5 * max(clearance_m, BASE_CLEARANCE_M / 2)
        self._clutter = Clutter(self.patches, spheres, self.start, clearance_m)
        aside_m = self.chassis.sway_m + SWAYED_M - BASE_CLEARANCE_M
        self._swayed = [Transform.of((0, side * aside_m, 0)) @ self._tool for side in (-1, 1) if aside_m > 0]
        self._allow_sway_at_start()
        self._broad_phase = BroadPhase(self._within_reach(), self._reach_m(max(aside_m, 0)))

    def _within_reach(self) -> list[Polytope]:
        """The parts that the robot could come near. Only a load can hang so low as to meet a single step."""
        parts = [part for solid in self.obstacles.values() for part in solid.parts]
        if not (self.ground and self.steps):
            return parts
        step_m = 0 if self.group.state.loads else self.ground.max_step_m
        lowest_m = min(tread.top_m for tread in self.ground.treads)
        return parts + [tread.part for tread in self.ground.treads if tread.top_m > lowest_m + step_m + FLOOR_M]

    def _reach_m(self, aside_m: float) -> float:
        """From the base's middle, beyond which nothing counts. A path constraint may count from anywhere."""
        constraints = self.group.constraints
        if constraints.permitted or constraints.prohibited or constraints.clearances_m:
            return math.inf
        return self.radius_m + aside_m + 2 * self._clearance_m

    def _is_flat(self, name: str, solid: ConvexSet) -> bool:
        """Whether it is driven or walked over. A foot keeps off a small loose thing, however thin."""
        if not solid.parts:
            return True
        if self.ground and name in self.group.scene.loose and not is_broad(solid.vertices):
            return False
        floor_m = self.ground.height_m(solid.vertices.mean(axis=0)) if self.ground and self.steps else self.height_m
        return bool(solid.vertices[:, 2].max() < floor_m + FLOOR_M)

    def _allow_sway_at_start(self) -> None:
        """Lets each pair come as near as the sway brings it at the start, short of a touch."""
        for tool in self._swayed:
            allowed = set[tuple[str, str]]()
            start = self.placed(self.start) @ tool
            while (hit := self._checker.collision_at(start)) and hit.distance_m > 0 and hit[:2] not in allowed:
                allowed.add(hit[:2])
                self._checker.allow([hit.mover], [hit.obstacle], max(0, hit.distance_m - ALLOWANCE_M))

    def placed(self, pose: Array) -> Transform:
        """The base's frame at this pose, on the ground."""
        return standing(pose, self.ground.height_m(pose) if self.ground and self.steps else self.height_m)

    def without(self, names: Collection[str]) -> "FootprintChecker":
        """The checker as it would be if these things were gone."""
        patches = {name: patch for name, patch in self.patches.items() if name not in names}
        return FootprintChecker(
            self.group, self._clearance_m, self.obstacles.keys() - names, patches=patches, view=self.view
        )

    def collision(self, pose: Array) -> Collision | None:
        """What keeps the robot from stopping at this pose."""
        return self._obstacle(pose) or self.edge(pose)

    def edge(self, pose: Array) -> Collision | None:
        """The edge of the ground that is at its feet there."""
        return self.steps.standing(pose) if self.steps else None

    def _obstacle(self, pose: Array) -> Collision | None:
        self.checks += 1
        if self._broad_phase.is_clear(pose):
            return self._clutter.collision(pose)
        base = self.placed(pose)
        hits = (self._checker.collision_at(base @ tool) for tool in (self._tool, *self._swayed))
        hit = self._clutter.collision(pose) or next(filter(None, hits), None)
        if hit and self.ground and hit.obstacle in self.ground.too_high_m:
            return too_high(hit.obstacle, self.ground.too_high_m[hit.obstacle], self.ground.max_step_m)
        return hit

    def first_collision(self, start: Array, end: Array) -> Collision | None:
        """What bars the straight path between two poses."""
        if self.steps and (ledge := self.steps.passing(start, end)):
            self.checks += 1
            return ledge
        return self.first_obstacle(start, end)

    def first_obstacle(self, start: Array, end: Array) -> Collision | None:
        """What it would hit on that path, whatever the ground. It looks coarsely first."""
        travel_m = norm((end - start)[:2]) + abs(end[2] - start[2]) * self.radius_m
        shares = np.linspace(0, 1, math.ceil(travel_m / self._step_m) + 1)[:0:-1]
        shares = shares[np.argsort(np.arange(len(shares)) % 6 != 0, kind="stable")]
        return next(filter(None, (self._obstacle(start + share * (end - start)) for share in shares)), None)


def turn_rad(start: float, end: float) -> float:
    """The signed angle from one heading to another, the shorter way round."""
    return (end - start + math.pi) % (2 * math.pi) - math.pi
