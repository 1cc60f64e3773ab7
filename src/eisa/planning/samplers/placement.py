"""Poses at which a held object can rest at its destination, best first. They depend on no grasp."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from eisa.geometry.convex import SUNK_M
from eisa.geometry.footprint import Footprint
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import Collision
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState, position_text
from eisa.planning.samplers.nested_placement import sample_nested_placements
from eisa.planning.samplers.protocols import interleaved
from eisa.planning.samplers.stable_poses import rest_rotations, rest_ways_up
from eisa.planning.samplers.support_points import support_points
from eisa.planning.state import AttachedObject

ROOMS_M = (0.008, 0.002)  # round the object: generous first
MAX_PLACEMENTS = 400  # for each of those
MAX_IN_A_MESH = 40  # each is dear to try, and in a curved container the hand that misses the middle misses the rest
MAX_UNSTABLE = 20
CURVE_M = 0.008  # by which a curved wall may keep an object's corners off the floor


def sample_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """Collision-free resting poses: at the destination's own positions, or else all over its support."""
    ways_up = rest_ways_up(group, load, destination)
    yield from interleaved([_one_way_up(group, load, destination, way_up) for way_up in ways_up])


def _one_way_up(group: GroupState, load: AttachedObject, destination: Destination, up: Array) -> Iterator[Transform]:
    rotations = rest_rotations(group, load, destination, up)
    poses = [Transform(position, rotation) for position in destination.positions for rotation in rotations]
    if (support := destination.support) is None:
        yield from _exactly(group, load, poses, destination.slack_m)
        return
    points = [] if poses else support_points(group, load, destination, rotations[0])
    resting = _Resting(group, load, destination, support)
    most = MAX_IN_A_MESH if resting.curved and not destination.room_for else MAX_PLACEMENTS
    for room_m in ROOMS_M:
        candidates = iter(poses) if poses else resting.over(points, rotations)
        yield from islice(resting.settled(candidates, room_m), most - resting.found % most)
    piles = destination.enclosed and group.scene.supported_objects(support, group.state.poses)
    if (piles or not resting.found) and not resting.unstable:
        nested = sample_nested_placements(group, load, support, points, rotations)
        resting.found += len(nested)
        yield from nested
    if not resting.found:
        raise resting.failure()


class _Resting:
    """Lets candidate poses down onto a support, and keeps why they were turned down."""

    def __init__(self, group: GroupState, load: AttachedObject, destination: Destination, support: str) -> None:
        scene = group.scene
        self._group = group
        self._load = load
        self._destination = destination
        self._support = scene.solid(support).moved(group.state.poses[support])
        self._vertices = scene.solid(load.entity).vertices
        self._blocker: Collision | None = None
        self.curved = destination.enclosed and any(shape.kind == "hull" for shape in scene.entities[support].shapes)
        self.unstable: list[tuple[float, float]] = []  # the margins that were too small
        self.found = 0

    def over(self, points: list[Array], rotations: list[Array]) -> Iterator[Transform]:
        """The poses with the center of mass over each point."""
        center = np.array(self._group.scene.entities[self._load.entity].center_of_mass_m)
        height_m = -((self._vertices - center) @ rotations[0][2]).min()
        return (Transform(point + UP * height_m - turn @ center, turn) for point in points for turn in rotations)

    def settled(self, poses: Iterator[Transform], room_m: float) -> Iterator[Transform]:
        """Those with this much room round them, each let down until it meets the support."""
        group = self._group
        entity = self._load.entity
        checker = group.checker(room_m, "load")
        to_tool = self._load.grip.inverse()
        behind_door = _behind_door(group, self._destination)
        for pose in poses:
            if behind_door and behind_door.outside_m(pose.apply(self._vertices)).max() > 0:
                continue
            raised = pose.shifted(UP * (room_m + CURVE_M * self.curved))
            if hit := checker.collision_at(raised.shifted(UP * 0.003) @ to_tool):
                self._blocker = self._blocker or hit
                continue
            drop_m = group.scene.drop_m(entity, raised, self._support)
            placement = raised.shifted(-UP * drop_m) if math.isfinite(drop_m) else pose
            if self._is_stable(placement):
                self.found += 1
                yield placement
            elif len(self.unstable) > MAX_UNSTABLE:
                return

    def failure(self) -> Failure:
        """Why none was found."""
        entity = self._load.entity
        destination = self._destination
        if self.unstable:
            margins = "{:.4f} m and {:.3f} rad".format
            constraints = self._group.constraints
            cause = f"{entity!r} would stand with margins of {margins(*max(self.unstable))}"
            return Failure(
                Code.STABILITY, f"{cause}; it needs {margins(constraints.footing_m, constraints.tipping_rad)}"
            )
        size = " x ".join(f"{edge * 1000:.0f}" for edge in np.ptp(self._vertices, axis=0))
        start = f"there is no room {destination.worded} for {entity!r} ({size} mm)"
        if self._blocker:
            return self._blocker.failure(Code.NO_FREE_SPOT, f"{start}: at the best spot")
        walled = f"floor with walls round it at least {SUNK_M * 1000:g} mm high"
        lacks = walled if destination.enclosed else "surface level enough for it"
        return Failure(Code.NO_FREE_SPOT, f"{start}: it has no {lacks}", entity=entity, support=destination.support)

    def _is_stable(self, placement: Transform) -> bool:
        group = self._group
        constraints = group.constraints
        if not (constraints.footing_m or constraints.tipping_rad):
            return True
        margin_m, tipping_rad = group.scene.static_margins(self._load.entity, placement, group.state.poses)
        if margin_m >= constraints.footing_m and tipping_rad >= constraints.tipping_rad:
            return True
        self.unstable.append((margin_m, tipping_rad))
        return False


def _behind_door(group: GroupState, destination: Destination) -> Footprint | None:
    """The outline of a region that a door shuts on. All of the load must be within that, or the door would hit it."""
    scene = group.scene
    region = destination.region
    if region and region.covered and any(scene.entities[part].kind == "door" for part in scene.subtree(region.owner)):
        return Footprint.of(region, group.state.poses[region.owner])
    return None


def _exactly(group: GroupState, load: AttachedObject, poses: list[Transform], slack_m: float) -> Iterator[Transform]:
    """A pose that just grazes a surface is met from above, within its tolerance: higher, for an arm that tilts it."""
    checker = group.checker(0.0002, "load")
    roomy = group.checker(parts="load")
    to_tool = load.grip.inverse()
    blocked = []
    higher = list[Transform]()
    for pose in poses:
        raised = (pose.shifted(UP * rise_m) for rise_m in np.linspace(0, 0.8 * slack_m, 5))
        clear = (candidate for candidate in raised if not checker.collision_at(candidate @ to_tool))
        if lowest := next(clear, None):
            yield lowest
            if roomy.collision_at(lowest @ to_tool):
                higher += clear
        else:
            blocked.append(checker.collision_at(pose @ to_tool))
    yield from higher
    if len(blocked) == len(poses) and blocked[0]:
        raise blocked[0].failure(Code.GOAL_IN_COLLISION, f"at its goal {position_text(poses[0])}")
