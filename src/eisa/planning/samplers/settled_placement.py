"""Placements at which a load does not stand level: on a slope, against a lip or a wall, or on edge in a slot.

Each is found by letting the load down in some orientation and simulating where it settles.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np
from scipy.spatial.transform import Rotation

from eisa.geometry.convex import SUNK_M, WALLED, ConvexSet
from eisa.geometry.footprint import Footprint
from eisa.geometry.posture import postures
from eisa.geometry.support import containment
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about, rotation_between, tilt_between
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.protocols import first_with_any
from eisa.planning.samplers.stable_poses import heading_of, headroom_at
from eisa.planning.samplers.support_points import LEVEL, WIDE_M
from eisa.planning.settling import Rest, Settling
from eisa.planning.stability import could_tip
from eisa.planning.state import AttachedObject

GRID = 9
STEEPEST = math.cos(math.radians(60))  # of a slope that is to bear a thing
PAST_TIPPING_RAD = math.radians(4)
LEANING_RAD = math.radians(40)  # what is tilted by more lies, and does not lean
LYING_RAD = math.radians(100)  # and by more than this, hangs head down
ALIKE_RAD = math.radians(12)
ALL_ROUND = np.array(list(product((-1, 0, 1), repeat=3)))  # directions
SHALLOW = 0.2  # the most height of a plate, as a share of its width
OFF_FLOOR_M = 0.015  # what is on edge and further than this above a floor is stuck in the mouth, and not inside
SLIPPERY = 0.05  # a rest that holds with this friction is held by shape, and so is the surest
SPOTS_AN_ORIENTATION = 3
OFF_WALL_M = 0.002  # so that it does not rub all the way down
BEARS = 0.3  # the least upward share of a normal that bears weight


def may_tilt(group: GroupState, load: AttachedObject, destination: Destination) -> bool:
    """Whether the load may be tilted: nothing says how it stands, nothing shuts over it, and it is no open vessel."""
    constraints = group.constraints
    is_bound = constraints.tilt_rad < math.pi or constraints.footing_m or constraints.tipping_rad
    if not (destination.may_tilt and destination.turns_freely) or destination.positions or is_bound:
        return False
    if len(load.grips) > 1 or group.scene.dangles(load.entity) or headroom_at(group, destination) < math.inf:
        return False
    standing = group.scene.body(load.entity, Transform(np.zeros(3), load.rest_rotation))
    size_m = standing.high - standing.low
    is_vessel = standing.hollow and size_m[2] > SHALLOW * size_m.max() and postures(standing) == ("standing",)
    return destination.may_lie or not is_vessel


def sample_settled_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """The rests of a load that cannot stand at its destination: flush with a slope, or else propped up."""
    if may_tilt(group, load, destination):
        sampler = _Settled(group, load, destination)
        propped = sampler.leaning() + sampler.tipped(lambda *_: math.pi / 2 - PAST_TIPPING_RAD)
        yield from first_with_any([sampler.placements(kind, LYING_RAD) for kind in (sampler.flush(), propped)])


def sample_leaning_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """The rests against a wall of a tall load that, if it stood, would have its origin below its region's volume.

    Scenes commonly test a body's origin against a site's box, so a box drawn well above the floor asks for this.
    """
    region = destination.region
    if not (region and destination.enclosed and could_tip(group.scene, load.entity, load.rest_rotation)):
        return
    footprint = Footprint.of(region, group.state.poses[region.owner])
    lowest_m = footprint.corners[:, 2].min() - SUNK_M
    standing_m = footprint.floor[2] - (group.scene.solid(load.entity).vertices @ load.rest_rotation[2]).min()
    if standing_m < lowest_m and may_tilt(group, load, destination):
        sampler = _Settled(group, load, destination)
        yield from sampler.placements(sampler.leaning(), LEANING_RAD, standing_m + OFF_WALL_M)


class _Settled:
    """Tries orientations of a load over the top of its support."""

    def __init__(self, group: GroupState, load: AttachedObject, destination: Destination) -> None:
        assert destination.support
        scene = group.scene
        poses = group.state.poses
        self._group = group
        self._load = load
        self._enclosed = destination.enclosed
        self._support = scene.body(destination.support, poses[destination.support])
        self._parts = scene.subtree(destination.support)
        self._may_touch = self._parts.union(scene.assembly.manifest.lineage(destination.support))
        if destination.enclosed:
            self._may_touch |= scene.subtrees(scene.supported_objects(destination.support, poses))
        region = destination.region
        self._footprint = Footprint.of(region, poses[region.owner]) if region else None
        self._center = np.array(scene.entities[load.entity].center_of_mass_m)
        self._corners = scene.solid(load.entity).vertices - self._center
        self._friction = min(scene.entities[name].friction for name in (load.entity, destination.support))
        self._points, self._slope = self._top()
        uphill_rad = math.atan2(-self._slope[1], -self._slope[0])
        self._heading_rad = uphill_rad if self._slope[2] < 1 else heading_of(self._support.pose.rotation)
        square_rad = self._heading_rad - heading_of(load.rest_rotation)
        self._squared = [rotation_about(UP, square_rad + k * math.pi / 2) @ load.rest_rotation for k in range(4)]
        self._settling = Settling(scene, poses, load.entity, self._support)

    def _top(self) -> tuple[Array, Array]:
        """Points of the support as seen from above, its middle first, and the normal that most of them have."""
        if not self._support.shape.parts:
            return np.empty((0, 3)), UP
        frame = rotation_about(UP, heading_of(self._support.pose.rotation))
        outline = (self._footprint.corners if self._footprint else self._support.corners) @ frame
        middle = (outline.min(axis=0) + outline.max(axis=0))[:2] / 2
        half_m = np.minimum(np.ptp(outline, axis=0)[:2] / 2, WIDE_M)
        shares = np.array(list(product(np.linspace(-1, 1, GRID + 2)[1:-1], repeat=2)))
        shares = shares[np.argsort(np.linalg.norm(shares * half_m, axis=1).round(5), kind="stable")]
        origins = np.column_stack([middle + shares * half_m, np.full(GRID**2, self._support.high[2] + 0.01)]) @ frame.T
        points, normals = _first_hits(self._support.solid, origins)
        if self._enclosed:  # a rack has no floor between its bars
            points = origins * (1, 1, 0) + UP * self._support.low[2]
        commonest = Counter(map(tuple, normals[normals[:, 2] > STEEPEST].round(2))).most_common(1)
        if not commonest or commonest[0][0][2] > LEVEL:
            return points, UP
        return points, normals[np.argmax(normals @ commonest[0][0])]

    def flush(self) -> list[Array]:
        """The load square with the support's slope, on its base or on a side."""
        if self._slope[2] == 1:
            return []
        onto_slope = rotation_between(UP, self._slope)
        return [onto_slope @ rotation for rotation in self._squared + self.tipped(lambda *_: math.pi / 2)]

    def leaning(self) -> list[Array]:
        """The load square with the support, and just past tipping toward each side."""
        return self.tipped(lambda square, side: self._tipping_rad(square, side) + PAST_TIPPING_RAD)

    def tipped(self, angle_rad: Callable[[Array, Array], float]) -> list[Array]:
        """The load square with the support, and tipped toward each side by the angle for that rotation and side."""
        sides = [rotation_about(UP, self._heading_rad + quarter * math.pi / 2)[:, 0] for quarter in range(4)]
        pairs = product(sides, self._squared)
        return [rotation_about(cross(UP, side), angle_rad(square, side)) @ square for side, square in pairs]

    def _tipping_rad(self, rotation: Array, side: Array) -> float:
        """The tilt toward this side at which its center of mass comes over the edge of its base."""
        corners = self._corners @ rotation.T
        feet = corners[corners[:, 2] < corners[:, 2].min() + SUNK_M / 2]
        return math.atan2((feet @ side).max(), -feet[:, 2].min())

    def placements(
        self, orientations: list[Array], most_tilt_rad: float, above_m: float = -math.inf
    ) -> Iterator[Transform]:
        """The distinct rests that these lead to with the origin above a height, all about as tilted as the first."""
        barren = set[bytes]()  # outlines that have led to none; by symmetry many orientations share one
        found: list[Transform] = []
        solid = self._group.scene.solid(self._load.entity)
        for rotation in sorted(orientations, key=lambda rotation: round(self._tilt_rad(rotation), 1)):
            outline = (np.round((self._corners @ rotation.T @ ALL_ROUND.T).max(axis=0) / 0.003) + 0).tobytes()
            if outline in barren or (found and self._tilt_rad(rotation) > most_tilt_rad + ALIKE_RAD):
                continue
            rests = (self._rest(start) for start in islice(self._starts(rotation), SPOTS_AN_ORIENTATION))
            barren.add(outline)
            for pose in filter(None, rests):
                if (tilt_rad := self._tilt_rad(pose.rotation)) <= most_tilt_rad and pose.position[2] > above_m:
                    most_tilt_rad = min(most_tilt_rad, tilt_rad + ALIKE_RAD)
                    barren.discard(outline)
                    if all(solid.shift_m(pose, other) > SUNK_M for other in found):
                        found.append(pose)
                        yield pose

    def _tilt_rad(self, rotation: Array) -> float:
        return tilt_between(self._load.rest_rotation, rotation)

    def _starts(self, rotation: Array) -> Iterator[Transform]:
        """The load let down over points of the support that are well apart, those where it sits deepest first."""
        corners = self._corners @ rotation.T
        top_m = self._support.high[2] - corners[:, 2].min() + 0.001
        starts = []
        for point in self._points:
            above = Transform(np.append(point[:2], top_m) - rotation @ self._center, rotation)
            if start := self._settling.lowered(above, top_m - point[2]):
                height_m = start.apply(self._center)[2] - (0 if self._enclosed else point[2])
                starts.append((round(height_m / 0.003), start))
        taken: list[Transform] = []
        for _, start in sorted(starts, key=lambda pair: pair[0]):
            if all(start.distance_to(other) > np.ptp(corners[:, :2], axis=0).min() for other in taken):
                taken.append(start)
                yield start

    def _rest(self, start: Transform) -> Transform | None:
        """The placement for a rest near this start that meets the goal, held by shape if there is such a one."""
        for friction in (min(SLIPPERY, self._friction), self._friction):
            pose = self._settling.settled(start, friction)
            rest = pose and self._is_within(pose) and self._settling.rest(pose, self._friction)
            if rest and self._is_borne(rest) and (placement := self._off_walls(rest)):
                return placement
        return None

    def _is_within(self, pose: Transform) -> bool:
        body = self._group.scene.body(self._load.entity, pose)
        if self._footprint and not self._footprint.holds(body.center_of_mass, body.low[2]):
            return False
        if not self._enclosed:
            return True
        is_sunk = body.low[2] < self._support.high[2] - 2 * SUNK_M
        is_wedged_aloft = OFF_FLOOR_M < self._support.depths_m(body.lowest_corners(1))[0] < math.inf
        return is_sunk and not is_wedged_aloft and containment(body, self._support) >= WALLED

    def _is_borne(self, rest: Rest) -> bool:
        bearers = {name for name, normal in zip(rest.touched, rest.normals, strict=True) if normal[2] > BEARS}
        return bool(bearers & self._parts) and self._may_touch.issuperset(rest.touched)

    def _off_walls(self, rest: Rest) -> Transform | None:
        """The rest moved a little off what it only leans on, so that it first touches down on what bears it."""
        center = rest.pose.apply(self._center)
        arms = rest.points - center
        leans = (rest.normals[:, 2] < BEARS) | (arms[:, 2] > 0)
        radius_m = norm(np.ptp(self._corners, axis=0)) / 2
        jacobian = np.hstack([rest.normals, np.cross(arms, rest.normals) / radius_m])
        shift, turn = np.linalg.lstsq(jacobian, OFF_WALL_M * leans, rcond=0.1)[0].reshape(2, 3)
        rotation = Rotation.from_rotvec(turn / radius_m).as_matrix() @ rest.pose.rotation
        rise_m = 6 * OFF_WALL_M
        raised = Transform(center + shift + UP * rise_m - rotation @ self._center, rotation)
        return self._settling.lowered(raised, 2 * rise_m)


def _first_hits(solid: ConvexSet, origins: Array) -> tuple[Array, Array]:
    """The points at which rays straight down meet the solid, and its normals there."""
    spans = solid.spans(origins, -UP)
    rows = np.flatnonzero(np.isfinite(spans.enter.min(axis=1)))
    parts = spans.enter[rows].argmin(axis=1)
    return origins[rows] - UP * spans.enter[rows, parts, None], spans.enter_normal[rows, parts]
