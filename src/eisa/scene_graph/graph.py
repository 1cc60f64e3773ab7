"""What rests on and in what, what is open, and which way is left."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Literal, Self

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.footprint import Footprint
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.articulation import TURNED, JointRange
from eisa.isa.control import WorldView
from eisa.isa.world import EntityInfo, Manifest, Region
from eisa.scene_graph.scene_object import SceneObject

Viewpoint = Literal["robot", "facing"]
RESTING_GAP_M = 0.008
FIXTURE_GAP_M = 0.05  # what is fixed may be drawn this far above the surface that it seems to stand on
AXES = {"left": (0, 1, 0), "right": (0, -1, 0), "front": (-1, 0, 0), "back": (1, 0, 0)}
HEADINGS = {"forward": 1, "backward": -1}


@dataclass
class SceneGraph:
    """`view` turns the speaker's axes into the world's: +y is their left, and front is nearer to them.

    `held` has the things in a hand, each with that hand, and `tools` the tool points. A planner changes its own `copy`.
    """

    manifest: Manifest
    things: dict[str, SceneObject]
    joints: dict[str, float]
    held: dict[str, str]
    base: Transform
    tools: list[Array]
    view: Array

    @classmethod
    def of(cls, world: WorldView, viewpoint: Viewpoint = "robot") -> Self:
        snapshot = world.snapshot
        things = {}
        for info in world.manifest.entities:
            pose = snapshot.poses.get(info.id)
            things[info.id] = SceneObject(
                info, ConvexSet.of(info.shapes), Transform.from_pose(pose) if pose else Transform.of(), bool(pose)
            )
        base = Transform.from_pose(snapshot.base_pose) if snapshot.base_pose else Transform.of()
        held = {name: hand for hand, name in snapshot.held.items()}
        heading_rad = math.atan2(base.rotation[1, 0], base.rotation[0, 0]) + math.pi * (viewpoint == "facing")
        solid = [each for each in things.values() if each.seen and each.shape.parts]
        for thing in (each for each in things.values() if each.seen and each.id not in held):
            things[thing.id] = _settled(thing, solid, world.manifest)
        tools = [np.array(each.position_m) for each in snapshot.tool_poses.values()]
        return cls(
            world.manifest, things, dict(snapshot.joint_positions), held, base, tools, rotation_about(UP, heading_rad)
        )

    def __getitem__(self, name: str) -> SceneObject:
        """A thing, or a region as a part of its owner."""
        if region := self.regions.get(name):
            owner = self.things[region.owner]
            return _region_thing(region, owner.pose, owner.seen)
        return self.things[name]

    @property
    def regions(self) -> Mapping[str, Region]:
        return self.manifest.region_by_id

    @property
    def nameable(self) -> list[str]:
        """All that a sentence may speak of."""
        return [*self.things, *self.regions]

    def footprint(self, region_id: str) -> Footprint:
        region = self.regions[region_id]
        return Footprint.of(region, self.things[region.owner].pose)

    def is_in_region(self, name: str, region_id: str) -> bool:
        thing = self[name]
        center = thing.pose.apply(np.array(thing.info.center_of_mass_m))
        return name not in self.held and self.footprint(region_id).holds(center, thing.low[2])

    def copy(self) -> Self:
        return replace(self, things=dict(self.things), joints=dict(self.joints), held=dict(self.held))

    def axis(self, side: str) -> Array:
        """Forward and backward are the robot's own, wherever the speaker stands."""
        if side in HEADINGS:
            return HEADINGS[side] * self.base.rotation[:, 0]
        return {"top": UP, "bottom": -UP}[side] if side not in AXES else self.view @ np.array(AXES[side], float)

    @property
    def people(self) -> list[str]:
        return [name for name, thing in self.things.items() if thing.info.person]

    def resting_on(self, name: str) -> list[str]:
        """The loose things that stand directly on or in it."""
        return [each.id for each in self.things.values() if each.support == name and each.loose]

    def contents(self, name: str) -> list[str]:
        return [each.id for each in self.things.values() if each.loose and self.is_within(each.id, name)]

    def supported_objects(self, name: str) -> list[str]:
        """All that goes along if it moves."""
        stack = [name]
        for below in stack:
            stack += [
                each.id
                for each in self.things.values()
                if below in (each.support, each.info.parent) and each.id not in stack
            ]
        return stack[1:]

    def beneath(self, name: str) -> list[str]:
        """Its support, that one's, and so on down."""
        stack = [name]
        while (support := self[stack[-1]].support) and support not in stack:
            stack.append(support)
        return stack[1:]

    def root(self, name: str) -> str:
        """The outermost thing that it is a part of, or it itself."""
        return self.manifest.lineage(name)[-1]

    def is_on(self, name: str, support: str) -> bool:
        """Directly. What is shut up in a cupboard is not on it."""
        thing = self[name]
        if thing.support is None or support not in (*self.whole(thing.support), *self._same_solid(thing.support)):
            return False
        return not (thing.container and self.is_within(name, support) and self.moving_parts(support))

    def is_within(self, name: str, container: str) -> bool:
        return (holder := self[name].container) is not None and container in self.manifest.lineage(holder)

    def moving_parts(self, name: str) -> list[str]:
        """Of it, or it itself: each with one slide or hinge."""
        return [each for each in self.manifest.subtree(name) if self.travel(each)]

    def controls(self, name: str) -> list[str]:
        """Those of its moving parts that are turned on and off."""
        return [part for part in self.moving_parts(name) if self[part].info.kind in TURNED]

    def travel(self, name: str) -> JointRange | None:
        info = self[name].info
        return JointRange(info, info.joints[0]) if info.mobility == "mechanism" and len(info.joints) == 1 else None

    def state(self, name: str) -> Literal["open", "closed", "ajar"] | None:
        if not (travel := self.travel(name)) or travel.joint.name not in self.joints:
            return None
        return travel.state(self.joints[travel.joint.name])

    def is_at_end(self, name: str, end: str) -> bool:
        """Whether it is `open` or `closed` as a goal asks for. What looks closed may not yet be against its stop."""
        travel = self.travel(name)
        if travel is None or self.state(name) != end:
            return False
        shut = travel.shut()
        position = self.joints[travel.joint.name]
        return end == "open" or float(shut.minimum or 0) <= position <= float(shut.maximum or 0)

    def _same_solid(self, name: str) -> list[str]:
        """It, and the parts that have all of its shapes, as under the empty body that an exporter wraps them in."""
        count = len(self[name].info.shapes)
        return [part for part in self.manifest.welded(name) if len(self[part].info.shapes) == count]

    def whole(self, name: str) -> list[str]:
        """It, and what it is a fixed part of."""
        info = self[name].info
        return [name, *(self.whole(info.parent) if info.parent and info.mobility == "fixed" else ())]


@lru_cache(maxsize=256)
def _region_thing(region: Region, pose: Transform, seen: bool) -> SceneObject:
    info = EntityInfo(id=region.id, mobility="fixed", parent=region.owner, shapes=(region.shape,), called=region.called)
    return SceneObject(info, ConvexSet.of(info.shapes), pose, seen, region.support)


def _under_fixture(thing: SceneObject, others: list[SceneObject]) -> str | None:
    """The wide surface just below a fixed thing that does not touch it."""
    bottom = np.array([*thing.center[:2], thing.low[2] - 1e-4])
    surfaces = (other for other in others if other.wide and not other.loose and thing.gap_m(other) < FIXTURE_GAP_M)
    drops_m = {surface.id: float(surface.solid.cast(bottom, -UP)[0]) for surface in surfaces}
    return min(
        (name for name, drop_m in drops_m.items() if 0 < drop_m < FIXTURE_GAP_M), key=drops_m.__getitem__, default=None
    )


def _settled(thing: SceneObject, others: list[SceneObject], manifest: Manifest) -> SceneObject:
    """A part's shapes are its whole's too, so of two that bear alike the smaller counts."""
    if thing.info.parent:
        return thing
    near = [each for each in others if thing.gap_m(each) < RESTING_GAP_M and thing.id not in manifest.lineage(each.id)]
    near.sort(key=lambda each: float(np.prod(each.size_m)))
    lowest = thing.corners[thing.corners[:, 2] < thing.low[2] + RESTING_GAP_M / 2]
    feet = np.vstack([lowest[:: max(1, len(lowest) // 16)], [*thing.center[:2], thing.low[2]]])
    feet = feet + 0.1 * (thing.center - feet) * (1, 1, 0) + UP * min(RESTING_GAP_M, thing.size_m.min() / 2 + 1e-4) / 2
    below = [each for each in near if each.low[2] < thing.low[2] - 1e-4]
    drops = {each.id: each.solid.cast(feet, -UP) for each in below}
    scores = {
        name: (-round(float(drop.min()) / 0.002), int((drop < RESTING_GAP_M).sum()))
        for name, drop in drops.items()
        if drop.min() < 2 * RESTING_GAP_M
    }
    larger = (each for each in others if thing.loose and np.prod(each.size_m) > np.prod(thing.size_m))
    holders = [each for each in larger if thing.id not in manifest.lineage(each.id) and each.holds_within(thing)]
    container = min(holders, key=lambda each: float(np.prod(each.size_m))).id if holders else None
    rims = (
        each.id
        for each in below
        if abs(each.high[2] - thing.low[2]) < RESTING_GAP_M / 2 and thing.gap_m(each) < RESTING_GAP_M / 2
    )
    # What is wedged in a mouth, as a bowl is in a smaller one, has nothing just under its lowest points.
    mouths = (name for name, drop in drops.items() if np.isfinite(drop[-1]) and thing.loose)
    support = max(scores, key=scores.__getitem__) if scores else container or next(chain(rims, mouths), None)
    if support is None and not thing.loose and thing.shape.parts:
        support = _under_fixture(thing, others)
    return replace(thing, support=support, container=container)
