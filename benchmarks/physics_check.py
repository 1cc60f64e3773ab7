"""Judges a run from its physics record, with stock MuJoCo and none of eisa's code."""

from copy import copy
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.work_check import JUDGES

AFTERMATH_S = 1.5


class Record:
    """The recorded run stepped again, and then left alone for a while.

    `work` lists the registered calls to judge, each as its id and its arguments.
    """

    def __init__(self, run: Path, work=()):
        self.model = model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
        self.data = data = mujoco.MjData(model)
        with np.load(run / "physics" / "run.npz") as file:
            record = dict(file)
        mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        self.start = copy(data)
        mujoco.mj_kinematics(model, self.start)
        self.work, self.farthest = work, np.abs(data.qpos)
        self.rubbing = {(given["tool"], given["target"]): [] for call_id, given in work if call_id == "eisa.wipe"}
        rubbed = {pair: [self.geoms(name) for name in pair] for pair in self.rubbing}
        self._robot = np.array([model.body(body).name.startswith("robot/") for body in model.geom_bodyid])
        tools = [site for site in range(model.nsite) if model.site(site).name.endswith("tcp")]
        arms = model.body_rootid[model.geom_bodyid]
        self.arms_touched = False
        self._touched, track = np.zeros(model.ngeom, bool), []
        for step, ctrl in enumerate(record["ctrl"]):
            data.ctrl = ctrl
            if "xfrc" in record:
                data.xfrc_applied = record["xfrc"][step]
            if "mocap" in record:
                data.mocap_pos, data.mocap_quat = record["mocap"][step, :, :3], record["mocap"][step, :, 3:]
            mujoco.mj_step(model, data)
            track.append(data.site_xpos[tools])
            np.maximum(self.farthest, np.abs(data.qpos), out=self.farthest)
            for pair, samples in self.rubbing.items():
                samples.append(self._rub(*pair, *rubbed[pair]))
            pairs = data.contact.geom
            self._touched[pairs[self._robot[pairs].any(axis=1)]] = True
            if len(tools) > 1:
                self.arms_touched |= bool(
                    (self._robot[pairs].all(axis=1) & (arms[pairs[:, 0]] != arms[pairs[:, 1]])).any()
                )
        self.replays = np.array_equal(data.qpos, record["qpos"])
        self.tool_track = np.array(track)
        self._ended_at = data.xipos.copy()
        data.xfrc_applied = 0
        mujoco.mj_step(model, data, round(AFTERMATH_S / model.opt.timestep))

    def peak_speed(self, steps=10):
        strides = np.linalg.norm(self.tool_track[steps:] - self.tool_track[:-steps], axis=2)
        return strides.max() / (steps * self.model.opt.timestep)

    def on(self, name, support):
        return self.left_alone(name) and self._lift(name, self.geoms(support)) > 0.5

    def inside(self, name, container):
        """Rays from just above its lowest contact meet the container on all four sides."""
        own, walls = self.geoms(name), self.geoms(container)
        loose = self.model.body_dofnum[self.model.geom_bodyid] == 6
        if not self.left_alone(name) or self._lift(name, walls | (loose & ~own)) <= 0.5:
            return False
        lowest = min(contact.pos[2] for contact in self.data.contact if own[contact.geom].any())
        origin = np.array([*self.data.body(name).xipos[:2], lowest + 0.005])
        self.model.geom_group = walls
        only_walls = np.array([0, 1, 0, 0, 0, 0], np.uint8)
        sides = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
        return all(
            mujoco.mj_ray(self.model, self.data, origin, side, only_walls, True, -1, None) >= 0 for side in sides
        )

    def hanging(self, name, support):
        own, pairs = self.geoms(name), self.data.contact.geom
        mine = own[pairs].sum(axis=1) == 1
        above = self.data.contact.pos[mine, 2] > self.data.body(name).subtree_com[2]
        return self.on(name, support) and above.all() and self.geoms(support)[pairs[mine]].any(axis=1).all()

    def touched(self, name):
        return bool(self._touched[self.geoms(name)].any())

    def faults(self, on=(), inside=(), hanging=(), untouched=()):
        return [
            *(["the controls do not reproduce the run"] * (not self.replays)),
            *(f"{name} is not on {other}" for name, other in on if not self.on(name, other)),
            *(f"{name} is not inside {other}" for name, other in inside if not self.inside(name, other)),
            *(f"{name} does not hang from {other}" for name, other in hanging if not self.hanging(name, other)),
            *(["two arms touched"] * self.arms_touched),
            *(f"{name} was touched" for name in untouched if self.touched(name)),
            *(fault for call_id, given in self.work for fault in JUDGES[call_id](self, **given)),
        ]

    def geoms(self, name):
        below = np.arange(self.model.nbody) == self.model.body(name).id
        for body in range(1, self.model.nbody):
            below[body] |= below[self.model.body_parentid[body]]
        return below[self.model.geom_bodyid]

    def joints(self, name):
        return [self.model.joint(each) for each in np.flatnonzero(self.model.jnt_bodyid == self.model.body(name).id)]

    def position(self, joint):
        return self.data.qpos[joint.qposadr[0]]

    def in_hand(self, name):
        pairs = self.data.contact.geom
        return (self.geoms(name)[pairs].any(axis=1) & self._robot[pairs].any(axis=1)).any()

    def left_alone(self, name):
        body = self.model.body(name).id
        return not self.in_hand(name) and np.linalg.norm(self.data.xipos[body] - self._ended_at[body]) < 0.01

    def _rub(self, tool, surface, tool_geoms, surface_geoms):
        """The normal force between the two, and the tool's position and rotation in the surface's frame."""
        pairs, force, normal = self.data.contact.geom, np.zeros(6), 0.0
        for index in np.flatnonzero(tool_geoms[pairs].any(axis=1) & surface_geoms[pairs].any(axis=1)):
            mujoco.mj_contactForce(self.model, self.data, index, force)
            normal += force[0]
        moving, frame = self.data.body(tool), self.data.body(surface)
        axes = frame.xmat.reshape(3, 3)
        return normal, (moving.xpos - frame.xpos) @ axes, axes.T @ moving.xmat.reshape(3, 3)

    def _lift(self, name, bearers):
        """The share of its weight that these geoms carry."""
        own, force, lift = self.geoms(name), np.zeros(6), 0.0
        for index, contact in enumerate(self.data.contact):
            for sign, (mine, theirs) in ((-1, contact.geom), (1, contact.geom[::-1])):
                if own[mine] and bearers[theirs]:
                    mujoco.mj_contactForce(self.model, self.data, index, force)
                    lift += sign * force[:3] @ contact.frame[2::3]
        return lift / (9.81 * self.model.body(name).subtreemass[0])
