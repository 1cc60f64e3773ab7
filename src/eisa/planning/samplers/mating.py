"""The poses in which a load goes into, or over, another thing, and how far the scene lets it go."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.fits import FLOOR_GAP_M, LOOSEST, Fit, fits, least_engagement_m, pairs
from eisa.geometry.transform import UP, Array, Transform, angle_between, norm, tilt_between
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import Collision
from eisa.planning.group import GroupState

STANDOFF_M = 0.004  # short of the rim, where the search for the hole begins
SPARE_M = 0.002  # past the least depth that counts, since the hole may be that much further off
STEP_M = 0.005
FINE_M = 1e-4
SLIDES = 0.9  # the cosine from straight down within which a load slides on by its own weight


class Mating(NamedTuple):
    """One way in. `mouth` is the load's pose in the world at depth zero, and `inward` the way that it goes from there.

    It counts as inserted from the depth `least_m`, and goes on to `end_m`, where something stops it if it is `seated`.
    """

    fit: Fit
    mouth: Transform
    inward: Array
    least_m: float
    end_m: float
    seated: bool

    @property
    def slides(self) -> bool:
        """Whether the load would go on to its seat if it were let go."""
        return self.seated and bool(self.inward[2] < -SLIDES)

    def pose(self, depth_m: float) -> Transform:
        """The load's pose at this depth."""
        return self.mouth.shifted(self.inward * depth_m)


def sample_matings(group: GroupState, mate: str, depth_m: float | None, most_tilt_rad: float) -> Iterator[Mating]:
    """The ways in, best first. Raises if there is none.

    The best tilts the load least. Ties go to the snuggest, the one that goes down, the least turn and the nearest.
    With a `depth_m` each ends at that engagement, and else at its seat, or in the middle of a hole that has none.
    """
    load = group.load
    assert load
    frame = group.state.poses[mate]
    now = group.state.poses[load.entity]
    found = fits(group.scene.solid(load.entity), group.scene.solid(mate))
    if not found:
        raise _no_fit(group, load.entity, mate)

    def cost(fit: Fit) -> tuple[float, ...]:
        mouth = frame @ fit.pose(0)
        quarters = round(tilt_between(load.rest_rotation, mouth.rotation) / (math.pi / 2))
        rise = round(float(frame.rotation[2] @ fit.inward))
        turn_rad = round(angle_between(load.rest_rotation, mouth.rotation), 3)
        return quarters, round(fit.play_m, 3), rise, turn_rad, mouth.distance_to(now)

    checker = group.checker(0, "load")
    to_tool = load.grip.inverse()
    failure = None
    count = 0
    for fit in sorted(found, key=cost):
        mouth = frame @ fit.pose(0)
        least_m = least_engagement_m(fit, found) + SPARE_M if depth_m is None else depth_m
        open_ended = Mating(fit, mouth, frame.rotation @ fit.inward, min(least_m, fit.full_m - FINE_M), math.inf, False)
        try:
            if (tilt_rad := tilt_between(load.rest_rotation, mouth.rotation)) > most_tilt_rad:
                cause = f"it fits only if it is tilted by {tilt_rad:.2f} rad, and may be by {most_tilt_rad:.2f}"
                raise Failure(Code.NO_FREE_SPOT, cause)
            if depth_m is not None and depth_m > fit.full_m + FINE_M:
                cause = f"it is to go {depth_m * 1000:.1f} mm deep, and there is room for {fit.full_m * 1000:.1f} mm"
                raise Failure(Code.NO_FREE_SPOT, cause, depth_m=depth_m, max_depth_m=fit.full_m)
            mating = _ended(open_ended, lambda pose: checker.collision_at(pose @ to_tool), depth_m)
        except Failure as blocked:
            failure = failure or blocked
            continue
        count += 1
        yield mating
    if failure and not count:
        raise failure


def last_clear_m(is_blocked: Callable[[float], object], clear_m: float, blocked_m: float, fine_m: float) -> float:
    """The furthest value that is clear, by bisection between one that is and one that is not."""
    while blocked_m - clear_m > fine_m:
        middle_m = (clear_m + blocked_m) / 2
        if is_blocked(middle_m):
            blocked_m = middle_m
        else:
            clear_m = middle_m
    return clear_m


Collides = Callable[[Transform], Collision | None]


def _ended(mating: Mating, collides: Collides, depth_m: float | None) -> Mating:
    """With the depth at which it ends. Raises if something stops the load short, or nothing would keep it in."""
    fit = mating.fit
    through_m = fit.hole.length_m + fit.shaft.length_m
    start_m = fit.depths.rim_m - STANDOFF_M
    free_m, hit = _swept(collides, mating.pose(start_m), mating.inward, through_m - start_m)
    free_m += start_m
    if hit and free_m < mating.least_m - FINE_M:
        cause = f"{hit.obstacle!r} stops it {max(free_m, 0) * 1000:.1f} mm in"
        cause += f", and it must go {mating.least_m * 1000:.1f} mm"
        raise Failure(Code.NO_FREE_SPOT, cause, pair=[hit.mover, hit.obstacle], depth_m=free_m)
    if depth_m is not None:
        end_m = min(depth_m + SPARE_M, free_m)
    elif hit and fit.engagement_at(free_m) >= mating.least_m - SPARE_M:
        end_m = free_m
    elif mating.inward[2] < -SLIDES:
        raise Failure(
            Code.UNSTABLE, "nothing would keep it from falling right through; give a depth, and hold on to it"
        )
    else:
        end_m = min(through_m / 2, free_m)
    return _lowered(mating._replace(end_m=end_m, seated=bool(hit) and end_m == free_m), collides)


def _lowered(mating: Mating, collides: Collides) -> Mating:
    """In a loose hole that is not upright, moved down toward the side on which it will lie."""
    down = mating.inward * mating.inward[2] - UP
    if mating.fit.clearance_m < FLOOR_GAP_M or norm(down) ** 2 < 1 - SLIDES**2:
        return mating
    down /= norm(down)
    free_m, hit = _swept(collides, mating.pose(mating.end_m - FINE_M), down, mating.fit.hole.width_m)
    return mating._replace(mouth=mating.mouth.shifted(down * max(0, free_m - FLOOR_GAP_M))) if hit else mating


def _swept(collides: Collides, start: Transform, direction: Array, most_m: float) -> tuple[float, Collision | None]:
    """How far the load can go from a pose, and what stops it."""
    clear_m = 0.0
    for distance_m in np.linspace(0, most_m, math.ceil(most_m / STEP_M) + 1).tolist():
        if hit := collides(start.shifted(direction * distance_m)):
            return last_clear_m(
                lambda at_m: collides(start.shifted(direction * at_m)), clear_m, distance_m, FINE_M
            ), hit
        clear_m = distance_m
    return most_m, None


def _no_fit(group: GroupState, entity: str, mate: str) -> Failure:
    """Names the hole and the shaft that come nearest to fitting."""
    near = list(pairs(group.scene.solid(entity), group.scene.solid(mate)))
    if not near:
        cause = f"neither has a hole or a slot that would guide the other: one under {LOOSEST:g} times as wide as that"
        return Failure(Code.NO_FREE_SPOT, cause)
    pair = min(near, key=lambda pair: (pair.hole.kind, abs(pair.play_m)))
    female, male = (entity, mate) if pair.over else (mate, entity)
    widths_m = {"hole_width_m": pair.hole.width_m, "shaft_width_m": pair.shaft.width_m}
    cause = f"the {pair.hole.kind} of {female!r} is {pair.hole.width_m * 1000:.1f} mm wide, and {male!r}"
    cause += f", at {pair.shaft.width_m * 1000:.1f} mm, passes into it at no turn"
    return Failure(Code.NO_FREE_SPOT, cause, **widths_m)
