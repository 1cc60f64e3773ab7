"""Observed worlds of boxes, for the language and the planner alone. No simulator is needed."""

from eisa.isa.control import WorldView
from eisa.isa.joints import Joint
from eisa.isa.world import EntityInfo, Manifest, Pose, Shape, Snapshot
from eisa.scene_graph.graph import SceneGraph

WALL_M = 0.004


def _box(center, half):
    return Shape(kind="box", pose=Pose(position_m=center), half_size_m=half)


class World:
    """The robot stands at `base` and faces +x. A thing is given by the middle of its underside, and its size."""

    def __init__(self, base=(0, 0, 0), ground_m=-0.75):
        self.entities, self.poses, self.joints, self.held, self.base = {}, {}, {}, {}, base
        self._add("ground", (0, 0, ground_m), [Shape(kind="plane", half_size_m=(0, 0, 0))], mobility="fixed")

    def _add(self, name, at, shapes, **facts):
        self.entities[name] = EntityInfo(id=name, shapes=shapes, **{"mobility": "movable", "mass_kg": 0.1, **facts})
        self.poses[name] = Pose(position_m=at)
        return self

    def solid(self, name, at, size=(0.04, 0.04, 0.04), kind="box", **facts):
        half = tuple(each / 2 for each in size)
        return self._add(name, at, [Shape(kind=kind, pose=Pose(position_m=(0, 0, half[2])), half_size_m=half)], **facts)

    def table(self, name="table", at=(0.5, 0), size=(0.8, 1.2)):
        return self.solid(name, (*at, -0.04), (*size, 0.04), mobility="fixed")

    def hollow(self, name, at, size=(0.16, 0.16, 0.06), **facts):
        x, y, z = (each / 2 for each in size)
        walls = [_box((0, side * y, z), (x, WALL_M / 2, z)) for side in (-1, 1)]
        walls += [_box((side * x, 0, z), (WALL_M / 2, y, z)) for side in (-1, 1)]
        return self._add(
            name, at, [_box((0, 0, WALL_M / 2), (x, y, WALL_M / 2)), *walls], **{"mobility": "fixed", **facts}
        )

    def moving(self, name, axis=(-1, 0, 0), travel_m=0.2, opened=False, handle=True):
        """Puts a thing on a slide."""
        joint = Joint(name=f"{name}_slide", kind="slide", axis=axis, limits=(0, travel_m))
        entity, self.joints[joint.name] = self.entities[name], travel_m * opened
        changes = {"mobility": "mechanism", "joints": (joint,), "handle": entity.shapes[-1:] if handle else ()}
        self.entities[name] = entity.model_copy(update=changes)
        self.poses[name] = Pose(
            position_m=[a + b * travel_m * opened for a, b in zip(self.at(name), axis, strict=True)]
        )
        return self

    def chest(self, name, at, drawers, opened=(), axis=(-1, 0, 0)):
        """`drawers` are named from the bottom up."""
        height_m = 0.1 * len(drawers) + 0.02
        self._add(name, at, [_box((0, 0, z), (0.12, 0.12, 0.005)) for z in (0.005, height_m)], mobility="fixed")
        for level, drawer in enumerate(drawers):
            self.hollow(drawer, (*at[:2], at[2] + 0.015 + 0.1 * level), (0.2, 0.2, 0.08), parent=name)
            self.moving(drawer, axis, opened=drawer in opened)
        return self

    def at(self, name):
        return self.poses[name].position_m

    def top(self, name):
        """Where a thing stands on it, or in it if it is hollow."""
        shapes = self.entities[name].shapes
        shape = shapes[0] if len(shapes) == 5 else shapes[-1]
        return (*self.at(name)[:2], self.at(name)[2] + shape.pose.position_m[2] + shape.half_size_m[2])

    def view(self):
        tool = Pose(position_m=(self.base[0] + 0.45, self.base[1], 0.4))
        snapshot = Snapshot(
            revision=1,
            time_s=0,
            poses=self.poses,
            joint_positions=self.joints,
            tool_poses={"hand": tool},
            held=self.held,
            base_pose=Pose(position_m=self.base),
        )
        return WorldView(manifest=Manifest(scene_id="world", entities=tuple(self.entities.values())), snapshot=snapshot)

    def layout(self, viewpoint="robot"):
        return SceneGraph.of(self.view(), viewpoint)
