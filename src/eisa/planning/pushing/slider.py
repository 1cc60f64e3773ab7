"""The slider of planar pushing: a loose object on its support, or a body on two level slides."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.posture import FEET_M
from eisa.geometry.support import Body, rests_on
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import Joint
from eisa.planning.group import GroupState
from eisa.planning.stability import is_rolling_shape

LEVEL = 0.05  # the most by which a slide's unit axis may rise
FLAT = 1.5  # its least width over its height, from which it cannot roll
OFF_STOP_M = 0.002  # a push ends this far from a slide's stop, so as not to drive into it


@dataclass(frozen=True, eq=False)
class Slider:
    """What is pushed, in one scene state. A *spot* is the x and y of its center of mass in the world."""

    group: GroupState
    entity: str

    @cached_property
    def body(self) -> Body:
        """It, where it stands."""
        return self.group.scene.body(self.entity, self.pose)

    @property
    def pose(self) -> Transform:
        """Its pose in the world."""
        return self.group.state.poses[self.entity]

    @property
    def solid(self) -> ConvexSet:
        """Its shape in the world."""
        return self.body.solid

    @property
    def spot(self) -> Array:
        """Where it stands."""
        return self.body.center_of_mass[:2]

    @property
    def bottom_m(self) -> float:
        """The height of its underside."""
        return float(self.body.low[2])

    @property
    def slides(self) -> tuple[Joint, ...]:
        """The joints that guide it. A loose object has none."""
        return () if self.entity in self.group.scene.movable else self.group.scene.entities[self.entity].joints

    @cached_property
    def moved(self) -> frozenset[str]:
        """It, its parts and what rides on it."""
        scene = self.group.scene
        return scene.subtrees([self.entity, *scene.supported_objects(self.entity, self.group.state.poses)])

    @cached_property
    def corners(self) -> Array:
        """The vertices of all that moves with it, in the world."""
        poses = self.group.state.poses
        names = sorted(self.moved & poses.keys())
        return np.vstack([poses[name].apply(self.group.scene.solid(name).vertices) for name in names])

    @cached_property
    def others(self) -> dict[str, Body]:
        """Each solid entity that stays where it is as this is pushed."""
        scene = self.group.scene
        away = self.moved | self.group.carried
        poses = self.group.state.poses.items()
        return {name: scene.body(name, pose) for name, pose in poses if name not in away and scene.solid(name).parts}

    @cached_property
    def friction(self) -> float:
        """The coefficient between it and what bears it: as in MuJoCo, the greater of theirs. Slides have none."""
        if self.slides:
            return 0.0
        bearers = (name for name, other in self.others.items() if rests_on(self.body, other))
        return max(self.group.scene.entities[name].friction for name in (self.entity, *bearers))

    def tipping_height_m(self, direction: Array) -> float:
        """The height in the world above which a level push tips it over its front feet. What rolls does not tip."""
        if not self.friction or self.is_round:
            return math.inf
        corners = self.body.corners
        feet = corners[corners[:, 2] < self.bottom_m + FEET_M, :2] - self.spot
        return float(self.bottom_m + (feet @ direction[:2]).max() / self.friction)

    @cached_property
    def is_round(self) -> bool:
        """Whether it is a ball or a roller. A plate that rocks on a line of its feet is too flat to be one."""
        width_m = np.ptp(self.body.corners @ unit_circle(32).T, axis=0).min()
        is_flat = width_m > FLAT * (self.body.high[2] - self.bottom_m)
        return not is_flat and is_rolling_shape(self.group.scene, self.entity, self.pose.rotation)

    def coast_m(self, speed_m_s: float) -> float:
        """How far it goes on along its slides once it is left at this speed. Friction stops a loose object at once."""
        model = self.group.scene.assembly.model
        joints = (model.joint(slide.name) for slide in self.slides)
        brake_n = min((each.damping[0] * speed_m_s + 2 * each.frictionloss[0] for each in joints), default=math.inf)
        return float(self.group.scene.mass_kg(self.moved) * speed_m_s**2 / max(brake_n, 1e-9))

    def half_widths_m(self, directions: Array) -> Array:
        """How far it reaches from its center of mass along each of these level directions."""
        return np.asarray(((self.body.corners[:, :2] - self.spot) @ directions[..., :2].T).max(axis=0))

    def at(self, spot: Array) -> GroupState:
        """The state with it pushed there, and not turned."""
        state = self.group.state
        shift = np.append(spot - self.spot, 0)
        group = self.group
        if self.slides:
            positions = dict(zip((joint.name for joint in self.slides), self._positions(spot).tolist(), strict=True))
            group = replace(group, state=replace(state, scene_joints={**state.scene_joints, **positions}))
        return group.moving({name: state.poses[name].shifted(shift) for name in self.moved & state.poses.keys()})

    def within_travel(self, spots: Array) -> Array:
        """The spots, each brought within the range of its slides."""
        if not self.slides:
            return spots
        now = self._positions(self.spot)
        low, high = np.array([joint.limits or (-np.inf, np.inf) for joint in self.slides]).T
        allowed = np.clip(self._positions(spots), np.minimum(low + OFF_STOP_M, now), np.maximum(high - OFF_STOP_M, now))
        return np.asarray(self.spot + (allowed - now) @ self._axes)

    def _positions(self, spots: Array) -> Array:
        now = np.array([self.group.state.scene_joints[joint.name] for joint in self.slides])
        return np.asarray(now + (spots - self.spot) @ np.linalg.inv(self._axes))

    @cached_property
    def _axes(self) -> Array:
        """The x and y of each slide's axis, as rows. Raises unless they span the level plane."""
        axes = np.array([self.pose.rotation @ joint.axis for joint in self.slides])
        is_planar = [joint.kind for joint in self.slides] == ["slide", "slide"] and np.abs(axes[:, 2]).max() < LEVEL
        if not is_planar or abs(np.linalg.det(axes[:, :2])) < LEVEL:
            cause = f"{self.entity!r} cannot be pushed to a position: it is neither loose nor on two level slides"
            raise Failure(Code.PARAMETER, f"{cause}; give an effect on one of its joints", entity=self.entity)
        return axes[:, :2]
