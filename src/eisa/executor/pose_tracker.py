"""Filters the cameras' noisy estimates into poses that change only when the object has moved."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from eisa.geometry.transform import Array, Transform
from eisa.hardware.declared import declared_poses
from eisa.hardware.protocol import Estimate, FloorScan, Observation
from eisa.model import Assembly
from eisa.perception.shape import KnownShape

HAND = "hand"  # in place of a camera's name
SURE = 0.8
SURE_M = 0.004
STALE_S = 0.5  # an estimate that is worse is only a lead to follow
STILL_M = 0.001  # beyond the uncertainty of both estimates
IN_HAND_M = 0.002  # by which closing jaws and a sagging arm may shift a load unseen
SHARPER = 0.6  # an estimate with this share of the uncertainty replaces the one before
MOTION_S = (0.3, 1.0)  # between two frames that tell a speed


class Carried(NamedTuple):
    """A held object's motion: the tool's pose at each of the last ticks, and its pose in the tool at the grasp."""

    track: Sequence[Transform]
    grip: Transform


class SearchHistory(NamedTuple):
    """A failed search for an object: the base positions and camera poses tried, and its last detection."""

    stands: tuple[Array, ...] = ()
    eyes: tuple[Transform, ...] = ()
    lead: Array | None = None
    tallest: tuple[float, str] = (0, "")  # how high the tallest unseen thing may stand, and its name


class PoseTracker:
    """Tracks the pose of each entity that cameras estimate.

    `views` has the confident estimates of what is in sight or in hand, the best first. `last_detections` is where each
    entity was last detected, and `refined` what has just been seen better but has not moved. `searches` has those that
    have failed since each was last found. `floor_scans` has the latest of each camera on a mobile base.
    """

    def __init__(self, assembly: Assembly, period_s: float) -> None:
        self._manifest = assembly.manifest
        self._period_s = period_s
        self._declared = declared_poses(assembly).poses
        self.views: dict[str, list[Estimate]] = {}
        self.last_detections: dict[str, Array] = {}
        self.refined: set[str] = set()
        self.searches: dict[str, SearchHistory] = {}
        self.floor_scans: dict[str, FloorScan] = {}
        self._shapes: dict[str, KnownShape] = {}
        self._beliefs: dict[str, Estimate] = {}
        self._grips: dict[str, Transform] = {}
        self._frames: dict[str, deque[tuple[float, Transform]]] = defaultdict(lambda: deque(maxlen=64))
        self._poses: dict[str, Transform] = {}
        self._roots: dict[str, str] = {}

    def interpret(self, observation: Observation, carried: Mapping[str, Carried]) -> Observation:
        """The observation, with the pose of each entity that is in sight or in hand, and each joint as last seen."""
        now_s = observation.time_s
        self.views = {}
        self.refined = set()
        self.floor_scans.update((scan.camera, scan) for scan in observation.floor_scans)
        for estimate in sorted(observation.estimates, key=lambda each: each.uncertainty_m):
            name = estimate.entity
            if estimate.confidence >= SURE and estimate.uncertainty_m <= SURE_M and now_s - estimate.time_s < STALE_S:
                self.views.setdefault(name, []).append(estimate)
            if self.views.get(name, [estimate])[0] is estimate:
                self.last_detections[name] = estimate.pose.apply(self.shape(name).center)
        self._grips = {name: self._grips.get(name, each.grip) for name, each in carried.items()}
        for name, each in carried.items():
            self._carry(name, each, now_s)
        for name in [name for name in self.views if name not in carried]:
            self._update_belief(name)
        poses = {part: self._poses[part] for part, root in self._roots.items() if root in self.views}
        joints = {joint: at for belief in self._beliefs.values() for joint, at in belief.joints.items()}
        joints = {**observation.scene_joints, **joints}
        return replace(observation, poses={**observation.poses, **poses}, scene_joints=joints)

    def shape(self, name: str) -> KnownShape:
        """An entity's shape, with its symmetries."""
        if name not in self._shapes:
            self._shapes[name] = KnownShape(self._manifest.by_id[name].shapes)
        return self._shapes[name]

    def estimates(self, name: str) -> list[Estimate]:
        """The estimates of an entity or a welded part, each in the symmetric pose nearest to the believed one."""
        root = self._roots.get(name, name)
        return [
            each._replace(entity=name, pose=self._part(name, self._alike(root, each.pose, self._poses[root])))
            for each in self.views.get(root, ())
        ]

    def motion(self, name: str) -> tuple[float, Transform] | None:
        """An earlier pose and its age at the last frame, old enough for motion to show above the noise."""
        frames = self._frames[self._roots[name]]
        ages = ((frames[-1][0] - time_s, pose) for time_s, pose in reversed(frames))
        age_s, pose = next((age for age in ages if age[0] > MOTION_S[0] - 1e-6), (math.inf, None))
        return (age_s, self._part(name, pose)) if pose and age_s <= MOTION_S[1] else None

    def tracks(self, name: str) -> bool:
        """Whether its pose comes from cameras alone: it is neither fixed nor held."""
        return name in self._roots and self._roots[name] not in self._grips

    def _update_belief(self, name: str) -> None:
        seen = self.views[name][0]
        belief = self._beliefs.get(name)
        frames = self._frames[name]
        if frames and frames[-1][0] >= seen.time_s:
            return
        if belief:
            seen = seen._replace(pose=self._alike(name, seen.pose, belief.pose))
        if belief is None or self._differ(name, seen, belief.pose, belief.uncertainty_m + STILL_M):
            self._set_belief(seen)
        elif seen.uncertainty_m < SHARPER * belief.uncertainty_m:
            self._set_belief(seen)
            self.refined.update(self._manifest.welded(name))
            for index, (time_s, pose) in enumerate(list(frames)):
                frames[index] = time_s, seen.pose if pose is belief.pose else pose
        frames.append((seen.time_s, self._poses[name]))

    def _carry(self, name: str, carried: Carried, now_s: float) -> None:
        """Moves a held object with the tool, unless a camera sees that it has shifted in the jaws."""
        track = carried.track
        views = self.views.setdefault(name, [])
        if views and (ago := round((now_s - views[0].time_s) / self._period_s)) < len(track):
            expected = track[-1 - ago] @ self._grips[name]
            seen = views[0]._replace(pose=self._alike(name, views[0].pose, expected))
            if self._differ(name, seen, expected, IN_HAND_M):
                self._grips[name] = track[-1 - ago].inverse() @ seen.pose
        tool = track[-1]
        confidence = (views[0] if views else self._beliefs[name]).confidence
        views.append(Estimate(name, HAND, tool.position, now_s, tool @ self._grips[name], confidence, IN_HAND_M, {}))
        self._set_belief(views[-1])
        self._frames[name].clear()

    def _set_belief(self, estimate: Estimate) -> None:
        self._beliefs[estimate.entity] = estimate
        for part in self._manifest.welded(estimate.entity):
            self._roots[part] = estimate.entity
            self._poses[part] = self._part(part, estimate.pose)

    def _part(self, name: str, pose: Transform) -> Transform:
        """A part's pose, from that of what it is fixed to."""
        root = self._roots[name]
        return pose if root == name else pose @ self._declared[root].inverse() @ self._declared[name]

    def _alike(self, name: str, pose: Transform, believed: Transform) -> Transform:
        return pose if self._manifest.by_id[name].joints else self.shape(name).nearest(pose, believed)

    def _differ(self, name: str, seen: Estimate, pose: Transform, slack_m: float) -> bool:
        return self.shape(name).apart_m(seen.pose, pose) > seen.uncertainty_m + slack_m
