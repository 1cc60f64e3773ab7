"""What the executor knows of the world, all of it from observations."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

import numpy as np

from eisa.executor.control.wrench_estimator import WrenchEstimator, arms_without_sensor, senses_of
from eisa.executor.memory import SWEEP_EVERY_S, Baseline, Memory, Moment, Sweep
from eisa.executor.pose_tracker import Carried, PoseTracker
from eisa.geometry.transform import Array, Transform, cross, norm, turn_between
from eisa.hardware.end_effector import end_effector
from eisa.hardware.joint_group import joint_groups
from eisa.hardware.protocol import (
    Contact,
    DriverInfo,
    Estimate,
    GripState,
    JointState,
    Observation,
    Stance,
    Wrench,
    as_contact,
    inferable,
)
from eisa.isa.quantities import Timestamp
from eisa.isa.references import BOTH_HANDS
from eisa.isa.world import Snapshot
from eisa.model import Assembly
from eisa.model.assembly import Limb
from eisa.planning.ik import Kinematics
from eisa.planning.scene import PlanningScene
from eisa.planning.state import AttachedObject, GraspTarget, SceneState, shared_entity
from eisa.robots.descriptor import CHASSIS
from eisa.robots.torso import TORSO

REMEMBERED_TICKS = 8
REVISION_M = 0.001
REVISION_RAD = 0.01  # a change of this much makes a new revision
RESTLESS = 0.02  # meters or radians a second, as of a fan or a pendulum
NO_TORSO = np.empty(0)
PRESSING_SHARE = 0.1  # of its squeeze, under which a hand that only presses has lost touch
LOST_AFTER_S = 0.1  # out of the hand's touch


@dataclass
class GraspRecord:
    """A load, with its pose in the tool's frame as it was taken."""

    id: str
    load: AttachedObject
    touched_s: float


class Sighting(NamedTuple):
    """An entity's pose as of a revision. `by_itself_s` is when it last moved while no hand held it."""

    pose: Transform
    revision: int
    time_s: float
    by_itself_s: float


class WipeMark(NamedTuple):
    """One tick of a wiping: where the tool was and which way it pressed, in the frame of the wiped entity."""

    tool: str
    pose: Transform
    direction: Array
    force_n: float


class Reading(NamedTuple):
    """What is remembered of an observation. To keep its contacts too would slow each tick."""

    time_s: float
    joints: Mapping[str, JointState]
    grips: Mapping[str, GripState]
    poses: Mapping[str, Transform]
    base: Transform | None
    stance: Stance | None = None


class WorldModel:
    """The executor's belief about the robot and the scene.

    `groups`, `end_effectors`, `grasps`, `grasp_targets` and `tracks` go by resource, and a base has a track too.
    `poses` are the last known; `now.poses` has only what is in sight.

    A robot that senses no poses starts from the declared ones, and projects what its own hands do to them. One with
    cameras has `tracker`, and if it senses no contacts it `infers_touch` from its fingers and wrist.
    """

    now: Observation
    mount: Transform  # where the base would stand, to put the arms where they are with an upright torso
    time_s = 0.0

    def __init__(self, assembly: Assembly, info: DriverInfo, epoch_s: float, seed: int = 0) -> None:
        self.assembly = assembly
        self.info = info
        self.scene = PlanningScene(assembly, seed)
        self.epoch_s = epoch_s
        self.tracker = PoseTracker(assembly, info.period_s) if "camera" in info.senses else None
        self.infers_touch = "contact" in inferable(senses_of(assembly.robot, info)) - info.senses
        self.wrench_estimators = {
            name: WrenchEstimator(assembly.rig, name, info.period_s)
            for name in arms_without_sensor(assembly.robot, info)
            if "joint_effort" in info.senses
        }
        self.revision = 0
        self.moved_s = -math.inf
        self.grasps: dict[str, GraspRecord] = {}
        self.grasp_targets: dict[str, GraspTarget] = {}
        self.wipes: dict[str, list[WipeMark]] = {}
        self.poses: Mapping[str, Transform] = {}
        self.sightings: dict[str, Sighting] = {}
        self.memory = Memory()
        self.groups = joint_groups(assembly)
        self.end_effectors = {resource: end_effector(hand) for resource, hand in assembly.robot.manipulators.items()}
        self.tracks: dict[str, deque[Transform]] = {name: deque(maxlen=REMEMBERED_TICKS) for name in self.groups}
        self._history: deque[Reading] = deque(maxlen=REMEMBERED_TICKS)

    @property
    def sees_motion(self) -> bool:
        """Whether it has had the two observations that it takes to tell a velocity."""
        return len(self._history) > 1

    @property
    def stamp(self) -> Timestamp:
        """The time of the latest observation on the wall clock."""
        return Timestamp.at(self.epoch_s + self.time_s)

    @property
    def moment(self) -> Moment:
        """The time and the poses as they are now."""
        return Moment(self.time_s, self.poses)

    def update(self, observation: Observation) -> None:
        """Takes in an observation. A second one of the same time replaces the first."""
        if self._history and observation.time_s == self.time_s:
            self._history.pop()
            for track in self.tracks.values():
                track.pop()
        self.now = observation
        self.time_s = observation.time_s
        self.mount = self._mount()
        for resource, track in self.tracks.items():
            track.append(self._measured_tool(resource))
        if self.tracker:
            carried = {
                name: Carried(self.tracks[resource], grip)
                for resource, grasp in self.grasps.items()
                for name, grip in grasp.load.grips.items()
                if not grasp.load.jointed
            }
            self.now = observation = self.tracker.interpret(observation, carried)
            for name in self.tracker.refined:
                self.sightings[name] = self.sightings[name]._replace(pose=observation.poses[name])
        seen = observation.poses
        own = observation.base, observation.stance
        self._history.append(Reading(self.time_s, observation.joints, observation.grips, seen, *own))
        if "object_pose" not in self.info.senses and self.poses:
            grips = ((resource, *grip) for resource, grasp in self.grasps.items() for grip in grasp.load.grips.items())
            seen = {name: self.tool(resource) @ grip for resource, name, grip in grips}
        self.believe(seen)
        for resource, grasp in list(self.grasps.items()):
            if self._in_touch(resource, grasp.load):
                grasp.touched_s = self.time_s
            elif self.time_s - grasp.touched_s > LOST_AFTER_S:
                del self.grasps[resource]
        self.memory.note_poses(self.moment)
        if self.memory.hidden_s or len(observation.poses) < len(self.scene.entities):
            self._note_hidden()

    def _measured_tool(self, resource: str) -> Transform:
        """A base stands for its own tool, and the leader's for that of both hands."""
        if resource == BOTH_HANDS and self.assembly.robot.pair:
            return self.tool(self.assembly.robot.pair[0])
        return self.arm(resource).tool(self.joints(resource)) if resource in self.scene.arms else self.base

    @property
    def shared_load(self) -> str | None:
        """The entity that both hands hold together, if they do."""
        return shared_entity(grasp.load for grasp in self.grasps.values())

    def note_beginning(self, plan_id: UUID | None) -> None:
        """Keeps the world as it is now, as the baseline of a plan that has none yet."""
        if plan_id in self.memory.baselines:
            return
        mechanisms = (name for name, info in self.scene.entities.items() if info.mobility == "mechanism")
        twists = {name: self.twist(name) for name in mechanisms}
        restless = frozenset(name for name, twist in twists.items() if twist and max(map(norm, twist)) > RESTLESS)
        self.memory.note_baseline(plan_id, Baseline(self.time_s, self.poses, restless))

    def held(self) -> set[str]:
        """What the hands hold. With no record of grasps, as when a policy moves the robot, what was held just now."""
        lefts = {name: self.memory.last_released(name) for name in self.memory.handlings}
        pinched = (name for name, left in lefts.items() if left and left.time_s == self.time_s)
        return {*(grasp.load.entity for grasp in self.grasps.values()), *pinched}

    def believe(self, poses: Mapping[str, Transform]) -> None:
        """Takes these poses as true, and makes a new revision if any has moved."""
        before = self.poses
        self.poses = {**self.poses, **poses}
        if not (moved := [name for name, at in poses.items() if at is not before.get(name) and self._moved(name, at)]):
            return
        self.revision += 1
        held = self.scene.subtrees(name for grasp in self.grasps.values() for name in grasp.load.grips)
        for name in moved:
            last = self.sightings.get(name)
            if last is None and before:
                self.memory.first_seen[name] = self.moment
            first_s = self.time_s if self.tracker and self.sees_motion else -math.inf  # a plan may not have known of it
            by_itself_s = first_s if last is None else last.by_itself_s if name in held else self.time_s
            self.sightings[name] = Sighting(poses[name], self.revision, self.time_s if last else -math.inf, by_itself_s)
            self.moved_s = max(self.moved_s, by_itself_s)

    def moved_since(self, time_s: float) -> list[str]:
        """What has moved by itself since then."""
        if self.moved_s <= time_s:
            return []
        return [name for name, sighting in self.sightings.items() if sighting.by_itself_s > time_s]

    @property
    def base(self) -> Transform:
        """The pose of the robot's base."""
        return self.now.base or self.assembly.mount

    def arm(self, resource: str) -> Kinematics:
        """An arm by itself, on the base and the torso as they are now. On legs it goes with the trunk's sway."""
        return self.scene.arms[resource].mounted(self.mount)

    @property
    def torso(self) -> Array:
        """The measured joints of the torso, which are none for a robot without one."""
        return self.now.joints[TORSO].position if self.assembly.torso else NO_TORSO

    def _mount(self) -> Transform:
        base = self.assembly.base
        stance = self.now.stance
        if torso := self.assembly.torso:
            return torso.mount_on(stance.trunk, self.torso) if stance else torso.mount(self.base, self.torso)
        return stance.trunk @ base.trunk.inverse() if base and stance else self.base

    def past(self, ago: int) -> Reading:
        """The reading of so many periods ago, or else the oldest that it has."""
        return self._history[max(0, len(self._history) - 1 - ago)]

    def at_rest(self, resource: str) -> bool:
        """Whether an arm or the base is seen to have stopped."""
        return self.groups[resource].at_rest(self.past(1), self.now, self.info.period_s)

    def joints(self, resource: str) -> Array:
        """The measured positions of a joint group."""
        return self.groups[resource].positions(self.now)

    def error(self, resource: str, commanded: Array) -> Array:
        """The following error of a joint group: from where it is to these positions."""
        return self.groups[resource].difference(commanded, self.joints(resource))

    def limb(self, resource: str) -> Limb:
        """An arm with its end effector. A hand with fingers is in the synergy that it reports."""
        return self.assembly.limbs[resource].shaped(self.grip(resource).synergy)

    def grip(self, resource: str, ago: int = 0) -> GripState:
        """The measured state of a hand, now or some periods ago."""
        return self.end_effectors[resource].state(self.past(ago))

    def gap_m(self, resource: str, ago: int = 0) -> float:
        """The measured opening of a hand, now or some periods ago."""
        return self.grip(resource, ago).gap_m

    def tool(self, resource: str) -> Transform:
        """The measured pose of an arm's tool point, or of the base."""
        return self.tracks[resource][-1]

    def twist(self, entity: str, ago: int = 0) -> tuple[Array, Array] | None:
        """The velocity of an entity's center of mass and its spin. None until it has been seen twice."""
        after = self.past(ago)
        before = self.past(ago + 1)
        if self.tracker and self.tracker.tracks(entity):
            if ago or not (earlier := self.tracker.motion(entity)):
                return None
            before = after._replace(time_s=after.time_s - earlier[0], poses={entity: earlier[1]})
        if (
            "object_pose" not in self.info.senses
            or after is before
            or entity not in after.poses
            or entity not in before.poses
        ):
            return None
        shift = self.scene.center(entity, after.poses) - self.scene.center(entity, before.poses)
        turn = np.array(turn_between(before.poses[entity].rotation, after.poses[entity].rotation))
        return shift / (after.time_s - before.time_s), turn / (after.time_s - before.time_s)

    def hand_wrench(self, resource: str) -> Wrench:
        """What acts on a hand besides its own weight: by its wrist sensor, or else by its joint efforts."""
        part = self.assembly.limbs[resource].manipulator.arm_part
        if (estimator := self.wrench_estimators.get(resource)) is None:
            return self.now.wrenches[part]
        states = [self.past(ago).joints[part] for ago in (2, 1, 0)]
        return estimator.estimate(states, self.gap_m(resource), self.base)

    def wrench(self, resource: str) -> tuple[Array, Array]:
        """The force and torque of the world on a hand and its load, less their weight.

        With a load that two hands share, it is that on both of them, about this one's tool point.
        """
        force, torque = self.hand_wrench(resource)
        grasp = self.grasps.get(resource)
        if grasp and (shared := grasp.load.grasp.shared):
            other = self.hand_wrench(shared.partner)
            lever = self.tool(shared.partner).position - self.tool(resource).position
            force = force + other.force_n
            torque = torque + other.torque_nm + cross(lever, other.force_n)
        for name, grip in grasp.load.grips.items() if grasp and not grasp.load.jointed else ():
            weight = self.assembly.model.opt.gravity * self.scene.mass_kg([name])
            lever = self.tool(resource).rotation @ self.scene.center(name, {name: grip})
            force = force - weight
            torque = torque - cross(lever, weight)
        return force, torque

    def velocity_at(self, name: str, point: Array) -> Array:
        """The velocity of a point that goes with this entity, or with this resource's tool."""
        after = self.past(0)
        before = self.past(1)
        if name in self.tracks and name not in after.poses:
            now = self.tracks[name][-1]
            then = self.tracks[name][-min(2, len(self.tracks[name]))]
        else:
            now = after.poses[name]
            then = before.poses.get(name, after.poses[name])
        return (point - (then @ now.inverse()).apply(point)) / self.info.period_s

    def contacts(self, names: frozenset[str]) -> Iterator[Contact]:
        """The contacts between these bodies and anything else, each with one of these first."""
        for contact in self.now.contacts:
            first, second, position, force = contact
            if first in names:
                if second not in names:
                    yield contact
            elif second in names:
                yield as_contact((second, first, position, [-force[0], -force[1], -force[2]]))

    def estimates(self, entity: str) -> list[Estimate]:
        """An entity's pose estimates, the best first; none if it is out of sight. One of no camera's is exact."""
        if entity not in self.now.poses:
            return []
        if self.tracker and (seen := self.tracker.estimates(entity)):
            return seen
        return [Estimate(entity, "", np.zeros(3), self.time_s, self.now.poses[entity], 1, 0, {})]

    def age_s(self, estimate: Estimate) -> float:
        """How long ago an estimate's frame was taken."""
        return round(self.time_s - estimate.time_s, 9)

    def holder(self, entity: str, relation_id: str | None = None) -> str | None:
        """The hand that holds an entity. Of two, the one with this grasp, or else the one that grasped first."""
        hands = [resource for resource, grasp in self.grasps.items() if grasp.load.entity == entity]
        return min(hands, key=lambda resource: self.grasps[resource].id != relation_id, default=None)

    def state(self, commanded: Mapping[str, Array] | None = None, torso: Array | None = None) -> SceneState:
        """The scene state. To take each grip from the `commanded` joints, where a plan starts, makes up for sag."""
        limbs = self.assembly.limbs
        loads = {}
        stepping = self.now.stance and self.now.stance.stepping
        joints = commanded or {resource: self.joints(resource) for resource in limbs} or {CHASSIS.id: np.zeros(0)}
        torso = self.torso if torso is None else torso

        def tool(resource: str) -> Transform:
            arm = self.arm(resource) if stepping else self.scene.arm(resource, self.now.base, torso)
            return arm.tool(joints[resource])

        for resource, grasp in self.grasps.items():
            to_tool = tool(resource).inverse()
            loads[resource] = replace(grasp.load, grips={name: to_tool @ self.poses[name] for name in grasp.load.grips})
        gaps_m = {resource: self.gap_m(resource) for resource in limbs} or {CHASSIS.id: 0.0}
        sags_m = (tool(name).distance_to(self.tool(name)) for name in commanded or ())
        seen = self.now
        sag_m = max(sags_m, default=0)
        synergies = {name: synergy for name in limbs if (synergy := self.limb(name).manipulator.synergy)}
        return SceneState(
            joints,
            gaps_m,
            self.poses,
            seen.scene_joints,
            loads,
            dict(self.grasp_targets),
            seen.base,
            sag_m,
            torso=torso,
            synergies=synergies,
        )

    def snapshot(self) -> Snapshot:
        """The world as a client is shown it."""
        held = {resource: grasp.load.entity for resource, grasp in self.grasps.items()}
        return Snapshot(
            revision=self.revision,
            time_s=self.time_s,
            poses={name: pose.to_pose() for name, pose in self.poses.items() if name in self.now.poses},
            joint_positions=dict(self.now.scene_joints),
            tool_poses={resource: self.tool(resource).to_pose() for resource in self.assembly.limbs},
            held={BOTH_HANDS: shared} if (shared := self.shared_load) else held,
            base_pose=self.base.to_pose(),
        )

    def _note_hidden(self) -> None:
        """While something is out of sight, keeps where the robot goes and what else moves."""
        memory = self.memory
        in_sight = self.now.poses
        hidden = self.scene.entities.keys() - in_sight.keys()
        memory.hidden_s = {name: memory.hidden_s.get(name, self.time_s) for name in hidden}
        last_s = memory.sweeps[-1].time_s if memory.sweeps else self.time_s - SWEEP_EVERY_S
        if hidden and self.time_s - last_s > SWEEP_EVERY_S - 1e-6:
            moved = (name for name, sighting in self.sightings.items() if sighting.time_s > last_s)
            memory.sweeps.append(Sweep(self.time_s, self.state(), self.assembly.robot_bodies.union(moved)))

    def _in_touch(self, resource: str, load: AttachedObject) -> bool:
        if self.infers_touch and (shared := load.grasp.shared) and load.grasp.presses:
            inward = self.tool(resource).rotation @ load.grip.rotation @ shared.inward
            return bool(-self.hand_wrench(resource).force_n @ inward > PRESSING_SHARE * load.force_n)
        if self.infers_touch:
            return self.end_effectors[resource].could_hold(load.grasp.width_m, self.now)
        hand = self.assembly.limbs[resource].hand
        contacts = self.contacts(self.scene.subtree(load.entity))
        return "contact" not in self.info.senses or any(contact.second in hand for contact in contacts)

    def _moved(self, name: str, pose: Transform) -> bool:
        if name not in self.sightings:
            return True
        old = self.sightings[name].pose
        return pose.distance_to(old) > REVISION_M or pose.angle_to(old) > REVISION_RAD


def net_force(contacts: Iterator[Contact] | list[Contact]) -> Array:
    """The sum of the contacts' forces."""
    return np.array([*map(sum, zip((0.0, 0.0, 0.0), *(contact.force_n for contact in contacts), strict=True))])
