"""Judges a run from its physics record, with stock MuJoCo and none of eisa's code."""

from pathlib import Path

import mujoco
import numpy as np

AFTERMATH_S = 1.5


class Record:
    """The recorded run stepped again, and then left alone for a while."""

    def __init__(self, run: Path):
        self.model = model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
        self.data = data = mujoco.MjData(model)
        with np.load(run / "physics" / "run.npz") as file:
            record = dict(file)
        mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        self._robot = np.array([model.body(body).name.startswith("robot/") for body in model.geom_bodyid])
        tools = [site for site in range(model.nsite) if model.site(site).name.endswith("tcp")]
        self._touched, track = np.zeros(model.ngeom, bool), []
        for step, ctrl in enumerate(record["ctrl"]):
            data.ctrl = ctrl
            if "xfrc" in record:
                data.xfrc_applied = record["xfrc"][step]
            if "mocap" in record:
                data.mocap_pos, data.mocap_quat = record["mocap"][step, :, :3], record["mocap"][step, :, 3:]
            mujoco.mj_step(model, data)
            track.append(data.site_xpos[tools])
            pairs = data.contact.geom
            self._touched[pairs[self._robot[pairs].any(axis=1)]] = True
        self.replays = np.array_equal(data.qpos, record["qpos"])
        self.tool_track = np.array(track)
        self._ended_at = data.xipos.copy()
        data.xfrc_applied = 0
        mujoco.mj_step(model, data, round(AFTERMATH_S / model.opt.timestep))

    def peak_speed(self, steps=10):
        strides = np.linalg.norm(self.tool_track[steps:] - self.tool_track[:-steps], axis=2)
        return strides.max() / (steps * self.model.opt.timestep)

    def on(self, name, support):
        return self._left_alone(name) and self._lift(name, self._geoms(support)) > 0.5

    def inside(self, name, container):
        """Rays from just above its lowest contact meet the container on all four sides."""
        own, walls = self._geoms(name), self._geoms(container)
        loose = self.model.body_dofnum[self.model.geom_bodyid] == 6
        if not self._left_alone(name) or self._lift(name, walls | (loose & ~own)) <= 0.5:
            return False
        lowest = min(contact.pos[2] for contact in self.data.contact if own[contact.geom].any())
        origin = np.array([*self.data.body(name).xipos[:2], lowest + 0.005])
        self.model.geom_group = walls
        only_walls = np.array([0, 1, 0, 0, 0, 0], np.uint8)
        sides = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
        return all(
            mujoco.mj_ray(self.model, self.data, origin, side, only_walls, True, -1, None) >= 0 for side in sides
        )

    def touched(self, name):
        return bool(self._touched[self._geoms(name)].any())

    def faults(self, on=(), inside=(), untouched=()):
        return [
            *(["the controls do not reproduce the run"] * (not self.replays)),
            *(f"{name} is not on {other}" for name, other in on if not self.on(name, other)),
            *(f"{name} is not inside {other}" for name, other in inside if not self.inside(name, other)),
            *(f"{name} was touched" for name in untouched if self.touched(name)),
        ]

    def _geoms(self, name):
        below = np.arange(self.model.nbody) == self.model.body(name).id
        for body in range(1, self.model.nbody):
            below[body] |= below[self.model.body_parentid[body]]
        return below[self.model.geom_bodyid]

    def _left_alone(self, name):
        body, pairs = self.model.body(name).id, self.data.contact.geom
        held = (self._geoms(name)[pairs].any(axis=1) & self._robot[pairs].any(axis=1)).any()
        return not held and np.linalg.norm(self.data.xipos[body] - self._ended_at[body]) < 0.01

    def _lift(self, name, bearers):
        """The share of its weight that these geoms carry."""
        own, force, lift = self._geoms(name), np.zeros(6), 0.0
        for index, contact in enumerate(self.data.contact):
            for sign, (mine, theirs) in ((-1, contact.geom), (1, contact.geom[::-1])):
                if own[mine] and bearers[theirs]:
                    mujoco.mj_contactForce(self.model, self.data, index, force)
                    lift += sign * force[:3] @ contact.frame[2::3]
        return lift / (9.81 * self.model.body(name).subtreemass[0])
