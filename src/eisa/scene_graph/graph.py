"""The scene graph: what rests on and in what, what is open, and which way is left."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from eisa.geometry import support
from eisa.geometry.footprint import Footprint
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.articulation import NEAR, TURNED, JointRange
from eisa.isa.control import WorldView
from eisa.isa.world import EntityInfo, Manifest, Region
from eisa.scene_graph.scene_object import SceneObject

Viewpoint = Literal["robot", "facing"]
AXES = {"left": (0, 1, 0), "right": (0, -1, 0), "front": (-1, 0, 0), "back": (1, 0, 0)}
HEADINGS = {"forward": 1, "backward": -1}


@dataclass
class SceneGraph:
    """An observed world's entities and their relations. The task planner changes its own `copy`.

    `view` turns the speaker's axes into the world's: +y is their left, and front is nearer to them. `held` has the
    objects in a hand, each with that hand, and `tools` the tool points.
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
        """Builds the graph of a snapshot, with sides as seen from the viewpoint."""
        snapshot = world.snapshot
        things = {}
        for info in world.manifest.entities:
            pose = snapshot.poses.get(info.id)
            things[info.id] = SceneObject.of(
                info, Transform.from_pose(pose) if pose else Transform.of(), seen=bool(pose)
            )
        base = Transform.from_pose(snapshot.base_pose) if snapshot.base_pose else Transform.of()
        held = {name: hand for hand, name in snapshot.held.items()}
        heading_rad = math.atan2(base.rotation[1, 0], base.rotation[0, 0]) + math.pi * (viewpoint == "facing")
        solid = {name: thing for name, thing in things.items() if thing.seen and thing.shape.parts}
        for name, thing in things.items():
            if thing.seen and name not in held and not thing.info.parent:
                own = world.manifest.subtree(name)
                things[name] = _with_support(thing, {key: other for key, other in solid.items() if key not in own})
        tools = [np.array(pose.position_m) for pose in snapshot.tool_poses.values()]
        view = rotation_about(UP, heading_rad)
        return cls(world.manifest, things, dict(snapshot.joint_positions), held, base, tools, view)

    def __getitem__(self, name: str) -> SceneObject:
        """A thing, or a region as a part of its owner."""
        if region := self.regions.get(name):
            owner = self.things[region.owner]
            return _region_thing(region, owner.pose, owner.seen)
        return self.things[name]

    @property
    def regions(self) -> Mapping[str, Region]:
        """The scene's regions by id."""
        return self.manifest.region_by_id

    @property
    def nameable(self) -> list[str]:
        """The ids of all entities and regions, which a sentence may speak of."""
        return [*self.things, *self.regions]

    def footprint(self, region_id: str) -> Footprint:
        """A region's footprint where its owner is."""
        region = self.regions[region_id]
        return Footprint.of(region, self.things[region.owner].pose)

    def is_in_region(self, name: str, region_id: str) -> bool:
        """Whether an object that is not held is within a region's outline, at its level."""
        thing = self[name]
        return name not in self.held and self.footprint(region_id).holds(thing.center_of_mass, thing.low[2])

    def copy(self) -> Self:
        """A copy whose objects, joints and held objects can be replaced without changing this one."""
        return replace(self, things=dict(self.things), joints=dict(self.joints), held=dict(self.held))

    def axis(self, side: str) -> Array:
        """The world direction of a side. Forward and backward are the robot's own, wherever the speaker stands."""
        if side in HEADINGS:
            return HEADINGS[side] * self.base.rotation[:, 0]
        return {"top": UP, "bottom": -UP}[side] if side not in AXES else self.view @ np.array(AXES[side], float)

    @property
    def people(self) -> list[str]:
        """The entities that are marked as people."""
        return [name for name, thing in self.things.items() if thing.info.person]

    def resting_on(self, name: str) -> list[str]:
        """The loose things that stand directly on or in it."""
        return [thing.id for thing in self.things.values() if thing.support == name and thing.loose]

    def contents(self, name: str) -> list[str]:
        """The loose objects within a container or its parts."""
        return [thing.id for thing in self.things.values() if thing.loose and self.is_within(thing.id, name)]

    def supported_objects(self, name: str) -> list[str]:
        """All that goes along if it moves: its parts, and what rests on it, directly or not."""
        return support.supported_objects(
            name, self.things, lambda upper, lower: lower in (self[upper].support, self[upper].info.parent)
        )

    def beneath(self, name: str) -> list[str]:
        """Its support, that one's support, and so on down."""
        return support.supports_beneath(name, lambda upper: self[upper].support)

    def root(self, name: str) -> str:
        """The outermost thing that it is a part of, or it itself."""
        return self.manifest.lineage(name)[-1]

    def is_on(self, name: str, surface: str) -> bool:
        """Whether it rests directly on the surface. What is shut up in a cupboard is not on it."""
        thing = self[name]
        if thing.support is None or surface not in (*self.whole(thing.support), *self._same_solid(thing.support)):
            return False
        return not (thing.container and self.is_within(name, surface) and self.moving_parts(surface))

    def is_within(self, name: str, container: str) -> bool:
        """Whether it is within the container or one of its parts."""
        return (holder := self[name].container) is not None and container in self.manifest.lineage(holder)

    def moving_parts(self, name: str) -> list[str]:
        """The entity and its parts, as far as each has one slide or hinge."""
        return [part for part in self.manifest.subtree(name) if self.travel(part)]

    def controls(self, name: str) -> list[str]:
        """Those of its moving parts that are turned on and off."""
        return [part for part in self.moving_parts(name) if self[part].info.kind in TURNED]

    def barred_by(self, latch: str) -> list[str]:
        """The mechanisms that a latch can hold shut."""
        return [
            name
            for name, thing in self.things.items()
            if any(bar.entity == latch for joint in thing.info.joints for bar in joint.latches)
        ]

    def travel(self, name: str) -> JointRange | None:
        """The range of a mechanism's one joint, or None if it is no such mechanism."""
        info = self[name].info
        return JointRange(info, info.joints[0]) if info.mobility == "mechanism" and len(info.joints) == 1 else None

    def state(self, name: str) -> Literal["open", "closed", "ajar"] | None:
        """How far a mechanism is open, or None if it is none or its joint has not been seen."""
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

    def is_wide_open(self, name: str) -> bool:
        """Whether it is at its open stop, or has none."""
        travel = self.travel(name)
        if travel is None or not travel.span or travel.joint.name not in self.joints:
            return True
        return travel.span - travel.at(self.joints[travel.joint.name]) <= NEAR[travel.joint.kind]

    def _same_solid(self, name: str) -> list[str]:
        """It, and the parts that have all of its shapes, as under the empty body that an exporter wraps them in."""
        count = len(self[name].info.shapes)
        return [part for part in self.manifest.welded(name) if len(self[part].info.shapes) == count]

    def whole(self, name: str) -> list[str]:
        """The entity, and each one that it is a fixed part of."""
        info = self[name].info
        return [name, *(self.whole(info.parent) if info.parent and info.mobility == "fixed" else ())]


@lru_cache(maxsize=256)
def _region_thing(region: Region, pose: Transform, seen: bool) -> SceneObject:
    info = EntityInfo(id=region.id, mobility="fixed", parent=region.owner, shapes=(region.shape,), called=region.called)
    return SceneObject.of(info, pose, seen=seen, support=region.support)


def _with_support(thing: SceneObject, others: Mapping[str, SceneObject]) -> SceneObject:
    container = support.smallest_container(thing, others) if thing.loose else None
    below = support.direct_support(thing, others, container, loose=thing.loose)
    if below is None and not thing.loose and thing.shape.parts:
        below = support.surface_under_fixture(thing, {name: other for name, other in others.items() if not other.loose})
    return replace(thing, support=below, container=container)
