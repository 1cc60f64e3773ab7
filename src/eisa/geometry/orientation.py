"""An asked-for orientation, grounded on a body: the ways up that meet it, and the heading."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from eisa.geometry.frames import Frames
from eisa.geometry.parts import part_zones
from eisa.geometry.posture import lying_axes, resting_axes, standing_axes
from eisa.geometry.support import Body
from eisa.geometry.transform import UP, Array, Transform, matrix_from_xyzw, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.orientation import Facing, Orientation
from eisa.isa.world import Manifest

NEAR_RAD = math.radians(25)  # a resting pose this near to the asked way up stands for it
SQUARE_RAD = math.radians(10)  # within which a direction is level or vertical
STEEP_RAD = math.radians(60)  # a side that points up or down by more than this has no heading
CENTERED_M = 0.003  # a part this near to the center of mass is on no side
ASIDE_M = 0.01  # what is nearer than this, seen from above, is in no direction


@dataclass(frozen=True, eq=False)
class Aim:
    """The rotations that meet an `Orientation`. One of `ups`, a row each in the body's frame, points up.

    If there is a `side`, also in that frame, it heads along `direction` or else toward `target`, both in the world.
    """

    ups: Array
    side: Array | None = None
    direction: Array | None = None
    target: Array | None = None

    def tilt_rad(self, rotation: Array) -> float:
        """The angle from the nearest way up that will do."""
        return math.acos(min(1.0, (self.ups @ rotation[2]).max(initial=-1)))

    def turn_rad(self, rotation: Array, center: Array) -> float:
        """The turn about the vertical that would give it its heading, with its center of mass there. At most pi."""
        if self.side is None:
            return 0.0
        wanted = self.direction if self.target is None else self.target - center
        assert wanted is not None
        if self.target is not None and norm(wanted[:2]) < ASIDE_M:
            return math.pi
        side = rotation @ self.side
        return math.remainder(math.atan2(wanted[1], wanted[0]) - math.atan2(side[1], side[0]), math.tau)


@dataclass(frozen=True)
class Grounding:
    """Grounds orientations. `body` gives an entity at a pose, and `poses_at` the world as of a node."""

    manifest: Manifest
    frames: Frames
    body: Callable[[str, Transform], Body]
    poses_at: Callable[[str], Mapping[str, Transform] | None]

    def aim(self, asked: Orientation, entity: str, rests: Array) -> Aim:
        """The aim for an entity that now `rests` at this rotation. Raises `Failure` if no resting pose meets it."""
        body = self._body(entity)
        if asked.turn is not None:
            start = self._start(asked, entity)
            side = np.eye(3)[np.abs(start[2]).argmin()]
            direction = rotation_about(UP, asked.turn) @ start @ side
            level = _nearest(body, start[2])
            return Aim(level if len(level) else start[2:], side, direction)
        ups = self._ups(asked, entity, body) if asked.attitude else None
        return self._faced(asked.facing, entity, ups, rests) if asked.facing else Aim(rests[2:] if ups is None else ups)

    def _body(self, entity: str) -> Body:
        if entity not in self.frames.poses:
            raise Failure(Code.LOST_TRACK, f"{entity!r} has not been seen", entity=entity)
        return self.body(entity, self.frames.poses[entity])

    def _start(self, asked: Orientation, entity: str) -> Array:
        if asked.since is None:
            return matrix_from_xyzw(asked.start_xyzw)
        if entity not in (poses := self.poses_at(asked.since) or {}):
            cause = f"the turn of {entity!r} counts from the node {asked.since!r}, which has not seen it by then"
            raise Failure(Code.UNSATISFIED, cause, entity=entity)
        return poses[entity].rotation

    def _ups(self, asked: Orientation, entity: str, body: Body) -> Array:
        if asked.attitude == "turned_over":
            ups = _nearest(body, -self._start(asked, entity)[2])
            lack = "would not stay on the side that was its top"
        elif asked.attitude == "lying":
            ups = lying_axes(body.shape, body.mass_offset_m)
            lack = "has no side on which it would lie: it would roll upright, or onto its rim"
        else:
            ups = standing_axes(body.shape, body.mass_offset_m)
            lack = "has no face on which it would stand: it would roll or topple off each"
        if asked.attitude == "upside_down" and len(ups):
            if (ups @ ups.T).min() < -math.cos(NEAR_RAD):
                cause = f"{entity!r} stands alike on either end, so no way up is upside down; turn it over instead"
                raise Failure(Code.PARAMETER, cause, entity=entity)
            ups = np.vstack([_nearest(body, -up) for up in ups])
            lack = "would not stay upside down"
        if not len(ups):
            raise Failure(Code.UNSTABLE, f"{entity!r} {lack}", entity=entity)
        return ups

    def _faced(self, facing: Facing, entity: str, ups: Array | None, rests: Array) -> Aim:
        """With no attitude asked for, it stays the way up that it is if its side can point as asked that way."""
        body = self._body(entity)
        side = self._side(facing, entity) * (-1 if facing.away else 1)
        target = self._middle(facing.toward.id) if facing.toward else None
        direction = None if facing.direction is None else self._direction(facing)
        if direction is not None and abs(direction[2]) > math.cos(SQUARE_RAD):
            nearest = _nearest(body, side * np.sign(direction[2]))
            if len(nearest) and (ups is None or (ups @ nearest[0]).max() > math.cos(SQUARE_RAD)):
                return Aim(nearest)
        else:
            for options in (rests[2:], resting_axes(body.shape, body.mass_offset_m)) if ups is None else (ups,):
                if len(level := options[np.abs(options @ side) < math.sin(STEEP_RAD)]):
                    return Aim(level, side, direction, target)
        raise Failure(Code.UNSTABLE, f"{entity!r} has no resting pose in which it faces that way", entity=entity)

    def _direction(self, facing: Facing) -> Array:
        direction = self.frames.frame(facing.frame).rotation @ np.array(facing.direction)
        direction /= norm(direction)
        if SQUARE_RAD < (slope_rad := math.asin(min(1.0, abs(direction[2])))) < math.pi / 2 - SQUARE_RAD:
            cause = (
                f"the direction to face slopes by {math.degrees(slope_rad):.0f} degrees; give a level or vertical one"
            )
            raise Failure(Code.PARAMETER, cause)
        return np.asarray(direction)

    def _side(self, facing: Facing, entity: str) -> Array:
        """The unit vector to that side, in the entity's frame."""
        if facing.part is None:
            return np.asarray(np.array(facing.axis) / math.hypot(*facing.axis or ()))
        side = self._part_middle(entity, facing.part) - self._body(entity).mass_offset_m
        if norm(side) < CENTERED_M:
            cause = f"{facing.part!r} is in the middle of {entity!r}, so it points no way; give an axis"
            raise Failure(Code.PARAMETER, cause, entity=entity)
        return np.asarray(side / norm(side))

    def _part_middle(self, entity: str, part: str) -> Array:
        """In the entity's frame. Its `top` and `bottom` are those that it has when it stands."""
        body = self._body(entity)
        up = next(iter(standing_axes(body.shape, body.mass_offset_m)), UP)
        zones = part_zones(self.manifest.by_id[entity], part, up)
        return np.asarray(np.mean([zone.pose.position for zone in zones], axis=0))

    def _middle(self, entity: str) -> Array:
        body = self._body(entity)
        return np.asarray((body.low + body.high) / 2)


def _nearest(body: Body, up: Array) -> Array:
    """The way up of the resting pose that is nearest to this one, as the only row; or no row, if none is near."""
    ups = resting_axes(body.shape, body.mass_offset_m)
    alike = ups @ up
    return np.asarray(ups[np.argsort(-alike)[: int(alike.max(initial=-1) > math.cos(NEAR_RAD))]])
