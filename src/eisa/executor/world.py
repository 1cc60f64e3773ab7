"""What the executor knows of the world, all of it from observations."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, rotation_vector
from eisa.hardware.protocol import Contact, DriverInfo, Observation
from eisa.isa.quantities import Timestamp
from eisa.isa.world import Snapshot
from eisa.model import Assembly
from eisa.motion.cell import Cell
from eisa.motion.situation import Aim, Load, Situation

REMEMBERED_TICKS = 8
REVISION_M, REVISION_RAD = 0.001, 0.01  # a change of this much makes a new revision
LOST_AFTER_S = 0.1  # out of the hand's touch


@dataclass
class Grasp:
    """A load, with its pose in the tool's frame as it was taken."""

    id: str
    load: Load
    touched_s: float


class World:
    """`grasps` and `aims` go by resource."""

    def __init__(self, assembly: Assembly, info: DriverInfo) -> None:
        self.assembly, self.info, self.cell = assembly, info, Cell(assembly)
        self.revision, self._epoch_s = 0, time.time()  # the wall clock only labels events; nothing is decided by it
        self.grasps: dict[str, Grasp] = {}
        self.aims: dict[str, Aim] = {}
        self._history: deque[Observation] = deque(maxlen=REMEMBERED_TICKS)
        self._revised: Mapping[str, Transform] = {}
        self._tools: dict[str, Transform] = {}

    @property
    def now(self) -> Observation:
        return self._history[-1]

    @property
    def time_s(self) -> float:
        return self._history[-1].time_s if self._history else 0.0

    @property
    def stamp(self) -> Timestamp:
        return Timestamp.at(self._epoch_s + self.time_s)

    @property
    def poses(self) -> Mapping[str, Transform]:
        return self.now.poses

    def update(self, observation: Observation) -> None:
        if self._history and observation.time_s == self.time_s:
            self._history.pop()
        self._history.append(observation)
        self._tools = {}
        if any(self._moved(name, pose) for name, pose in observation.poses.items()):
            self.revision, self._revised = self.revision + 1, observation.poses
        for resource, grasp in list(self.grasps.items()):
            hand = self.assembly.limbs[resource].hand
            if any(contact.second in hand for contact in self.contacts(self.cell.family(grasp.load.entity))):
                grasp.touched_s = self.time_s
            elif self.time_s - grasp.touched_s > LOST_AFTER_S:
                del self.grasps[resource]

    def joints(self, resource: str) -> Array:
        return self.now.joints[self.assembly.limbs[resource].manipulator.arm_part].position

    def gap_m(self, resource: str, ago: int = 0) -> float:
        return self._past(ago).grips[self.assembly.limbs[resource].manipulator.gripper_part].gap_m

    def tool(self, resource: str) -> Transform:
        if resource not in self._tools:
            self._tools[resource] = self.cell.arms[resource].tool(self.joints(resource))
        return self._tools[resource]

    def twist(self, entity: str, ago: int = 0) -> tuple[Array, Array] | None:
        """The velocity of its centre of mass and its spin, over one period. None until it has been seen twice."""
        after, before = self._past(ago), self._past(ago + 1)
        if after is before or entity not in after.poses or entity not in before.poses:
            return None
        shift = self.cell.center(entity, after.poses) - self.cell.center(entity, before.poses)
        turn = rotation_vector(after.poses[entity].rotation @ before.poses[entity].rotation.T)
        return shift / (after.time_s - before.time_s), turn / (after.time_s - before.time_s)

    def velocity_at(self, name: str, point: Array) -> Array:
        """Of the point, if it went with this entity or with this resource's tool."""
        after, before = self.now, self._past(1)
        if name in self.assembly.limbs and name not in after.poses:
            part = self.assembly.limbs[name].manipulator.arm_part
            now, then = self.tool(name), self.cell.arms[name].tool(before.joints[part].position)
        else:
            now, then = after.poses[name], before.poses.get(name, after.poses[name])
        return (point - (then @ now.inverse()).apply(point)) / self.info.period_s

    def contacts(self, names: frozenset[str]) -> Iterator[Contact]:
        """Between these and anything else, each with one of these first."""
        for contact in self.now.contacts:
            first, second, position, force = contact
            if first in names:
                if second not in names:
                    yield contact
            elif second in names:
                yield Contact(second, first, position, [-force[0], -force[1], -force[2]])

    def holder(self, entity: str) -> str | None:
        return next((resource for resource, grasp in self.grasps.items() if grasp.load.entity == entity), None)

    def situation(self, commanded: Mapping[str, Array] | None = None) -> Situation:
        """A plan starts from the `commanded` joints. Taking each grip from those makes up for the arm's sag."""
        limbs, loads = self.assembly.limbs, {}
        joints = commanded or {resource: self.joints(resource) for resource in limbs}
        for resource, grasp in self.grasps.items():
            to_tool = self.cell.arms[resource].tool(joints[resource]).inverse()
            loads[resource] = replace(grasp.load, grips={name: to_tool @ self.poses[name] for name in grasp.load.grips})
        gaps_m = {resource: self.gap_m(resource) for resource in limbs}
        return Situation(joints, gaps_m, self.poses, self.now.scene_joints, loads, dict(self.aims))

    def snapshot(self) -> Snapshot:
        return Snapshot(
            revision=self.revision,
            time_s=self.time_s,
            poses={name: pose.to_pose() for name, pose in self.poses.items()},
            joint_positions=dict(self.now.scene_joints),
            tool_poses={resource: self.tool(resource).to_pose() for resource in self.assembly.limbs},
            held={resource: grasp.load.entity for resource, grasp in self.grasps.items()},
        )

    def _past(self, ago: int) -> Observation:
        return self._history[max(0, len(self._history) - 1 - ago)]

    def _moved(self, name: str, pose: Transform) -> bool:
        old = self._revised.get(name)
        if old is pose:
            return False
        return old is None or norm(pose.position - old.position) > REVISION_M or pose.angle_to(old) > REVISION_RAD


def net_force(contacts: Iterator[Contact] | list[Contact]) -> Array:
    return np.asarray(np.sum([[0.0, 0.0, 0.0], *(contact.force_n for contact in contacts)], axis=0))
