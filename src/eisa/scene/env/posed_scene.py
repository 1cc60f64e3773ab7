"""A compiled scene whose objects can be posed and measured."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import mujoco

from eisa.geometry.support import RESTING_GAP_M, rests_on_top
from eisa.geometry.transform import Transform
from eisa.scene.draft import Draft
from eisa.scene.entities import FREE
from eisa.scene.env.base_scene import BaseScene
from eisa.scene.shapes import height_ranges
from eisa.scene.solidity import solid_geoms

SLACK_M = 1e-6
SINKING_M = 0.0005  # how much deeper two things may be that touched as they were written
OverlapGaps = Mapping[tuple[str, str], float]  # the gap, below zero, of each two objects that overlap as written


class Overlap(NamedTuple):
    """Two objects that are nearer to each other than `wanted_m`."""

    first: str
    second: str
    gap_m: float
    wanted_m: float


@dataclass(frozen=True)
class WrittenPose:
    """How an object was written: its pose, the height of its underside, and on which geom of what it stands."""

    pose: Transform
    bottom_m: float
    support: str | None = None
    geom: int = 0
    gap_m: float = 0


class PosedScene:
    """The objects of `env.yaml`, and a base scene's bodies and fixtures, compiled. A fixture's body is the world."""

    def __init__(self, draft: Draft, items: Collection[str], base_scene: BaseScene | None) -> None:
        self._foreign = base_scene.bodies if base_scene else []
        uids = [*self._foreign, *items]
        self.model, self.data = model, data = draft.compile()
        draft.pose_at_start(model, data)
        self.bodies = {uid: model.body(uid).id for uid in uids}
        roots = model.body_rootid[model.geom_bodyid].tolist()
        solid = set(solid_geoms(model))
        every = {uid: [g for g, root in enumerate(roots) if root == body] for uid, body in self.bodies.items()}
        self.geoms = {uid: [g for g in own if g in solid] or own for uid, own in every.items()}  # a marker has none
        for name in base_scene.fixtures if base_scene else ():
            self.bodies[name] = 0
            self.geoms[name] = [model.geom(name).id]
        self.free = [uid for uid in uids if FREE in model.jnt_type[model.jnt_bodyid == self.bodies[uid]]]
        self.pose({})

    def pose(self, poses: Mapping[str, Transform]) -> None:
        """Moves these objects, and updates `lows` and `highs`, the height range of each geom."""
        model = self.model
        data = self.data
        for uid, pose in poses.items():
            if not (body := self.bodies[uid]):
                continue
            model.body_pos[body] = pose.position
            model.body_quat[body] = pose.quaternion_wxyz
            if uid in self.free:
                first = model.jnt_qposadr[model.body_jntadr[body]]
                data.qpos[first : first + 7] = *model.body_pos[body], *model.body_quat[body]
        mujoco.mj_kinematics(model, data)
        self.lows, self.highs = (each.tolist() for each in height_ranges(model, data))

    def bottom(self, uid: str) -> float:
        """The height of an object's lowest point."""
        return float(min(self.lows[geom] for geom in self.geoms[uid]))

    def gap(self, first: int, second: int, most_m: float) -> float:
        """The signed distance between two geoms, or `most_m` if they are further apart."""
        return float(mujoco.mj_geomDistance(self.model, self.data, first, second, most_m, None))

    def written_poses(self) -> dict[str, WrittenPose]:
        """Each object's pose and support, the lowest first, so that a support comes before its load."""
        found: dict[str, WrittenPose] = {}
        for uid in sorted(self.bodies, key=self.bottom):
            body = self.bodies[uid]
            bottom = self.bottom(uid)
            pose = Transform.from_wxyz(self.data.xpos[body], self.data.xquat[body])
            under = (
                WrittenPose(pose, bottom, other, geom, bottom - self.highs[geom])
                for other in found
                for geom in self.geoms[other]
                if body and rests_on_top(bottom, self.highs[geom], partial(self._distance_m, geom, uid))
            )
            found[uid] = next(under, None) or self._cradled(uid, pose, found) or WrittenPose(pose, bottom)
        return found

    def _cradled(self, uid: str, pose: Transform, lower: Collection[str]) -> WrittenPose | None:
        """The pose of a base scene's loose body that lies on no level top, in something lower such as a bowl."""
        if uid not in self._foreign or uid not in self.free:
            return None
        bottom = self.bottom(uid)
        for other in lower:
            for geom in self.geoms[other]:
                if self.lows[geom] < bottom - SLACK_M and self._distance_m(geom, uid) <= RESTING_GAP_M:
                    return WrittenPose(pose, bottom, other, geom, bottom - self.highs[geom])
        return None

    def _distance_m(self, geom: int, uid: str) -> float:
        return min((self.gap(geom, own, 2 * RESTING_GAP_M) for own in self.geoms[uid]), default=math.inf)

    def overlapping(
        self, varied: Collection[str], clearances: Mapping[str, float], written_gaps: OverlapGaps
    ) -> Iterator[Overlap]:
        """The pairs with a `varied` object that are too near. A geom that is wholly above another may rest on it."""
        uids = list(self.bodies)
        bottoms = {uid: self.bottom(uid) for uid in uids}
        for index, first in enumerate(uids):
            for second in uids[:index]:
                if first not in varied and second not in varied:
                    continue
                wanted = max(clearances.get(first, 0), clearances.get(second, 0))
                stacked = abs(bottoms[first] - bottoms[second]) > RESTING_GAP_M
                sunk = RESTING_GAP_M if stacked else SLACK_M
                gaps = [
                    self.gap(a, b, wanted + RESTING_GAP_M)
                    for a in self.geoms[first]
                    for b in self.geoms[second]
                    if min(self.highs[a] - self.lows[b], self.highs[b] - self.lows[a]) > sunk
                ]
                if (first, second) in written_gaps:
                    wanted = written_gaps[first, second] - SINKING_M
                if gaps and min(gaps) < wanted - SLACK_M:
                    yield Overlap(first, second, min(gaps), wanted)
