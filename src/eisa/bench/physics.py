"""Judges a run from its physics record, with stock MuJoCo and none of the executor's code."""

import time
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
AFTERMATH_S = 1.5
ROBOT = "robot/"


class Record:
    """The run in this folder stepped again, and then left alone for a while.

    `track` has `qpos` after each step, `farthest` the most that each entry was, and `tool_track` the tool points.
    `rubbing` has a sample of each step for each pair of a tool and a surface that it is asked for.
    """

    def __init__(self, run: Path, rubbed: Iterable[tuple[str, str]] = ()) -> None:
        self.model = model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
        with np.load(run / "physics" / "run.npz") as file:
            self._record = dict(file)
        self.data = data = mujoco.MjData(model)
        mujoco.mj_setState(model, data, self._record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        self.start = copy(data)
        mujoco.mj_kinematics(model, self.start)
        self._robot = np.array([model.body(body).name.startswith(ROBOT) for body in model.geom_bodyid])
        self.rubbing: dict[tuple[str, str], list[tuple[float, Array, Array]]] = {pair: [] for pair in rubbed}
        masks = {pair: [self.geoms(name) for name in pair] for pair in self.rubbing}
        qpos, sites, track, places, pairs = data.qpos, data.site_xpos, [data.qpos.copy()], [], set()
        for _ in self._steps(data):
            track.append(qpos.copy())
            places.append(sites.copy())
            pairs.add(data.contact.geom.tobytes())
            for pair, samples in self.rubbing.items():
                samples.append(self._rub(*pair, *masks[pair]))
        tools = [site for site in range(model.nsite) if model.site(site).name.endswith("tcp")]
        self.track, self.tool_track = np.array(track), np.reshape(places, (-1, model.nsite, 3))[:, tools]
        self.farthest, self._met = (
            np.abs(self.track).max(axis=0),
            np.frombuffer(b"".join(pairs), np.intc).reshape(-1, 2),
        )
        self.replays = np.array_equal(data.qpos, self._record["qpos"])
        self._ended_at = data.xipos.copy()
        data.xfrc_applied = 0
        mujoco.mj_step(model, data, round(AFTERMATH_S / model.opt.timestep))

    def bare_cpu_s(self) -> float:
        """What the run costs with nothing but its controls and `mj_step`."""
        data = mujoco.MjData(self.model)
        mujoco.mj_setState(self.model, data, self._record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        began_s = time.process_time()
        for _ in self._steps(data):
            pass
        return time.process_time() - began_s

    def peak_speed(self, steps: int = 10) -> float:
        strides = np.linalg.norm(self.tool_track[steps:] - self.tool_track[:-steps], axis=2)
        return float(strides.max(initial=0) / (steps * self.model.opt.timestep))

    def on(self, name: str, support: str) -> bool:
        return self.left_alone(name) and self._lift(name, self.geoms(support)) > 0.5

    def inside(self, name: str, container: str) -> bool:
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

    def hanging(self, name: str, support: str) -> bool:
        own, pairs = self.geoms(name), self.data.contact.geom
        mine = own[pairs].sum(axis=1) == 1
        above = self.data.contact.pos[mine, 2] > self.data.body(name).subtree_com[2]
        return bool(self.on(name, support) and above.all() and self.geoms(support)[pairs[mine]].any(axis=1).all())

    def arms_that_touched(self, geoms: Array) -> Collection[int]:
        """Each by the body that it hangs from."""
        pairs = np.vstack([self._met, self._met[:, ::-1]])
        own = pairs[self._robot[pairs[:, 0]] & geoms[pairs[:, 1]], 0]
        return set(self.model.body_rootid[self.model.geom_bodyid[own]].tolist())

    @property
    def arms_touched(self) -> bool:
        """Each other."""
        roots = self.model.body_rootid[self.model.geom_bodyid[self._met[self._robot[self._met].all(axis=1)]]]
        return bool((roots[:, 0] != roots[:, 1]).any())

    def geoms(self, name: str) -> Array:
        below = np.arange(self.model.nbody) == self.model.body(name).id
        for body in range(1, self.model.nbody):
            below[body] |= below[self.model.body_parentid[body]]
        return np.asarray(below[self.model.geom_bodyid])

    def joints(self, name: str) -> list[Any]:
        return [self.model.joint(each) for each in np.flatnonzero(self.model.jnt_bodyid == self.model.body(name).id)]

    def position(self, joint: Any) -> float:
        return float(self.data.qpos[joint.qposadr[0]])

    def in_hand(self, name: str) -> bool:
        pairs = self.data.contact.geom
        return bool((self.geoms(name)[pairs].any(axis=1) & self._robot[pairs].any(axis=1)).any())

    def left_alone(self, name: str) -> bool:
        body = self.model.body(name).id
        return not self.in_hand(name) and bool(np.linalg.norm(self.data.xipos[body] - self._ended_at[body]) < 0.01)

    def _steps(self, data: mujoco.MjData) -> Iterator[None]:
        record, model, controls = self._record, self.model, data.ctrl
        for step, row in enumerate(record["ctrl"]):
            controls[:] = row
            if "xfrc" in record:
                data.xfrc_applied = record["xfrc"][step]
            if "mocap" in record:
                data.mocap_pos, data.mocap_quat = record["mocap"][step, :, :3], record["mocap"][step, :, 3:]
            mujoco.mj_step(model, data)
            yield

    def _rub(self, tool: str, surface: str, tool_geoms: Array, surface_geoms: Array) -> tuple[float, Array, Array]:
        """The normal force between the two, and the tool's position and rotation in the surface's frame."""
        pairs, force, normal = self.data.contact.geom, np.zeros(6), 0.0
        for index in np.flatnonzero(tool_geoms[pairs].any(axis=1) & surface_geoms[pairs].any(axis=1)):
            mujoco.mj_contactForce(self.model, self.data, index, force)
            normal += force[0]
        moving, frame = self.data.body(tool), self.data.body(surface)
        axes = frame.xmat.reshape(3, 3)
        return normal, (moving.xpos - frame.xpos) @ axes, axes.T @ moving.xmat.reshape(3, 3)

    def _lift(self, name: str, bearers: Array) -> float:
        """The share of its weight that these geoms carry."""
        own, force, lift = self.geoms(name), np.zeros(6), 0.0
        for index, contact in enumerate(self.data.contact):
            for sign, (mine, theirs) in ((-1, contact.geom), (1, contact.geom[::-1])):
                if own[mine] and bearers[theirs]:
                    mujoco.mj_contactForce(self.model, self.data, index, force)
                    lift += sign * force[:3] @ contact.frame[2::3]
        return float(lift / (9.81 * self.model.body(name).subtreemass[0]))
