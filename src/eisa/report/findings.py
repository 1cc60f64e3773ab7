"""What the viewer draws of an error: a rejected pose with its blocker, or the contacts of a jam."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.errors import Error
from eisa.isa.explanation import Explanation, RejectedPose, Touch
from eisa.isa.rejection import Rejection
from eisa.model import Assembly
from eisa.model.assembly import moving_bodies
from eisa.planning.whole_body.body import WholeBody
from eisa.report.replay import body_poses, pose_bodies, shown_geoms
from eisa.report.state_log import StateLog
from eisa.scene.solidity import solid_geoms

MOST_FINDINGS = 50
NEAR_M = 0.25  # the furthest apart that a pair is and still gets a mark between them
TITLES = {
    "collision": "Best rejected pose",
    "out_of_reach": "As near as the arm gets",
    "last_valid": "As far as the plan got",
}
NOTES = {
    "hand": "The hand was checked alone. The arm is in the posture that comes nearest.",
    "load": "The load was checked alone. The arm is in the posture that comes nearest.",
}

Data = dict[str, Any]


def findings(result: Data, assembly: Assembly, states: StateLog) -> list[Data]:
    """One for each error that has something to draw. `step` is its instruction's index, and `main` marks the run's."""
    main = next(filter(_subject, _run_errors(result)), None)
    drawable: list[tuple[int | None, float, Error]] = []
    for index, ended in enumerate(result["instructions"]):
        error = ended["error"] and Error.model_validate(ended["error"])
        if error and _subject(error) and Rejection.of(error).node_id in (None, ended["node_id"]):
            drawable.append((index, ended["ended_s"], error))
    own = next((each for each in reversed(drawable) if main and _subject(each[2]) == _subject(main)), None)
    if main and not own:  # no instruction has it, since it came before admission
        drawable.append(own := (None, math.inf, main))
    drawable.sort(key=lambda each: each is own)
    return [
        {"step": each[0], "main": each is own, **_Drawing(assembly, states).of(*each[1:])}
        for each in drawable[-MOST_FINDINGS:]
    ]


def _run_errors(result: Data) -> Iterator[Error]:
    """The run's error, and then the refusal of a recovery from it."""
    if error := result["error"]:
        yield Error.model_validate(error)
        if isinstance(refusal := error["details"].get("recovery"), dict) and refusal.keys() >= {"code", "message"}:
            yield Error.model_validate(refusal)


def _subject(error: Error) -> object:
    """What there is to draw of an error, if anything."""
    told = Explanation.of(error)
    return told.rejected_pose or told.contacts or Rejection.of(error).pair


class _Drawing:
    """One finding, as it is worked out in the model."""

    def __init__(self, assembly: Assembly, states: StateLog) -> None:
        self._assembly = assembly
        self._states = states
        self._model = assembly.model
        self._data = mujoco.MjData(assembly.model)
        self._shown = shown_geoms(assembly)

    def of(self, time_s: float, error: Error) -> Data:
        told = Explanation.of(error)
        states = self._states
        time_s = time_s if told.contacts_at_s is None else told.contacts_at_s
        row = round(np.clip((time_s - states.start_s) / states.period_s, 0, len(states.qpos) - 1))
        pose_bodies(self._model, self._data, np.nan_to_num(states.qpos[row]), states.mocap[row])
        drawn: Data = {"time_s": round(states.start_s + row * states.period_s, 9)}
        if told.contacts:
            return drawn | self._contacts(told.contacts)
        rejection = Rejection.of(error)
        pose = told.rejected_pose
        if pose and self._fits(pose):
            return drawn | self._rejected(pose, rejection)
        return drawn | {"title": "What is in the way", **self._pair(rejection.pair, None)}

    def _contacts(self, touches: Sequence[Touch]) -> Data:
        marks = [
            {
                "kind": "contact",
                "text": str(touch),
                "at": np.mean(touch.points_m, axis=0).tolist(),
                "points": touch.points_m,
                "force_n": touch.force_n,
            }
            for touch in touches
            if touch.points_m
        ]
        return {
            "title": "What was touching",
            "blocker_key": "what it presses on",
            "note": "An arrow is the force on the first of the two.",
            "mover": self._drawn(touch.first for touch in touches[:1]),
            "blocker": self._drawn(touch.second for touch in touches if touch.second),
            "marks": marks,
        }

    def _fits(self, pose: RejectedPose) -> bool:
        """Whether it is of this robot in this scene. Another executor's may not be."""
        limbs = self._assembly.planned_limbs
        entities = self._assembly.manifest.by_id
        return (
            limbs.keys() >= {pose.resource, *pose.joints, *pose.gaps_m}
            and all(len(joints) == len(limbs[name].joints) for name, joints in pose.joints.items())
            and all(name in entities and entities[name].mobility == "movable" for name in pose.poses)
            and all(mujoco.mj_name2id(self._model, mujoco.mjtObj.mjOBJ_JOINT, name) >= 0 for name in pose.scene_joints)
        )

    def _rejected(self, pose: RejectedPose, rejection: Rejection) -> Data:
        self._place(pose)
        data = self._data
        limb = self._assembly.planned_limbs[pose.resource]
        tool = Transform(data.site_xpos[limb.site].copy(), data.site_xmat[limb.site].reshape(3, 3).copy())
        drawn: Data = {
            "title": TITLES[pose.kind],
            "note": NOTES.get(pose.parts, ""),
            "poses": body_poses(data, moving_bodies(self._model)).round(5).ravel().tolist(),
            "hand": self._drawn(limb.hand),
            "load": self._drawn(self._with_parts(pose.load)),
        }
        if pose.tool:
            shift = Transform.from_pose(pose.tool) @ tool.inverse()
            drawn["hand_shift"] = [*shift.position.tolist(), *np.asarray(shift.quaternion_xyzw).tolist()]
            self._shift(limb.hand, shift)
        drawn |= self._pair(pose.pair or rejection.pair, pose.distance_m)
        if pose.target_m:
            miss_m = norm(np.array(pose.target_m) - tool.position)
            text = f"the target, {_length(miss_m)} from the tool"
            drawn["marks"].append({"kind": "target", "text": text, "at": pose.target_m, "from": tool.position.tolist()})
        return drawn

    def _place(self, pose: RejectedPose) -> None:
        assembly = self._assembly
        model = self._model
        qpos = self._data.qpos
        for name, joints in pose.joints.items():
            assembly.planned_limbs[name].place(qpos, np.array(joints))
        for name, gap_m in pose.gaps_m.items():
            limb = assembly.planned_limbs[name]
            qpos[limb.jaw_qpos] = limb.synergies.get(pose.synergies.get(name, ""), limb.jaws).positions(gap_m)
        if assembly.base and pose.base:
            assembly.base.place(qpos, Transform.from_pose(pose.base))
        if assembly.torso and pose.torso:
            WholeBody(assembly).place(qpos, Transform.from_pose(pose.base) if pose.base else None, np.array(pose.torso))
        for name, position in pose.scene_joints.items():
            qpos[model.joint(name).qposadr[0]] = position
        for name, each in pose.poses.items():
            placed = Transform.from_pose(each)
            qpos[model.jnt_qposadr[model.body(name).jntadr[0]] :][:7] = *placed.position, *placed.quaternion_wxyz
        mujoco.mj_kinematics(model, self._data)

    def _shift(self, bodies: frozenset[str], shift: Transform) -> None:
        """Moves the geoms of these bodies off their joints, for distances alone."""
        data = self._data
        for geom, owner in enumerate(self._assembly.owners):
            if owner in bodies:
                data.geom_xpos[geom] = shift.apply(data.geom_xpos[geom])
                data.geom_xmat[geom] = (shift.rotation @ data.geom_xmat[geom].reshape(3, 3)).ravel()

    def _pair(self, pair: Sequence[str], distance_m: float | None) -> Data:
        """The two things, and a mark where they are nearest. Its figure is the planner's, if that gave one."""
        if len(pair) != 2:
            return {"mover": [], "blocker": [], "marks": []}
        mover, blocker = ([name] if name in self._assembly.owners else self._with_parts([name]) for name in pair)
        marks = []
        if nearest := self._nearest(mover, blocker):
            apart_m, point = nearest
            text = f"{pair[1]!r} is in the way of {pair[0]!r}"
            if distance_m is not None:
                text = (
                    f"{pair[0]!r} is {_length(abs(distance_m))} {'deep in' if distance_m < 0 else 'from'} {pair[1]!r}"
                )
            marks.append({"kind": "overlap", "text": text, "at": point.tolist(), "distance_m": apart_m})
        return {"mover": self._drawn(mover), "blocker": self._drawn(blocker), "marks": marks}

    def _nearest(self, these: list[str], those: list[str]) -> tuple[float, Array] | None:
        """The least distance between two sets of things, and the point midway."""
        owners = self._assembly.owners
        solids = solid_geoms(self._model)
        first, second = ([geom for geom in solids if owners[geom] in names] for names in (these, those))
        radii_m = np.where(self._model.geom_rbound > 0, self._model.geom_rbound, np.inf)  # a plane's is given as zero
        centers = self._data.geom_xpos
        least_m = NEAR_M
        point = None
        ends = np.zeros(6)
        for one, other in product(first, second):
            if norm(centers[one] - centers[other]) - radii_m[one] - radii_m[other] >= least_m:
                continue
            if (apart_m := mujoco.mj_geomDistance(self._model, self._data, one, other, NEAR_M, ends)) < least_m:
                least_m = apart_m
                point = (ends[:3] + ends[3:]) / 2
        return None if point is None else (least_m, point)

    def _with_parts(self, names: Iterable[str]) -> list[str]:
        manifest = self._assembly.manifest
        return [part for name in names if name in manifest.by_id for part in manifest.subtree(name)]

    def _drawn(self, names: Iterable[str]) -> list[int]:
        """The viewer's numbers for the geoms of these entities or robot bodies."""
        wanted = set(names)
        return [number for number, geom in enumerate(self._shown) if self._assembly.owners[geom] in wanted]


def _length(length_m: float) -> str:
    return f"{length_m * 1000:.1f} mm" if length_m < 0.1 else f"{length_m:.3f} m"
