"""The replay of a run's physics record, with stock MuJoCo and none of the executor's code."""

import time
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np

from eisa.bench.oracle.robot_body import arms_of
from eisa.bench.oracle.shapes import Array, lifts, racked, subtree, walled_in

AFTERMATH_S = 5.0
DRIFT_M = 0.01  # that a thing at rest may move once the run is over
STILL_M_PER_S = 3e-5  # under 2 mm a minute
TUMBLE_S = 1.0  # after a push, in which what was pushed may hit something else
ROBOT = "robot/"


class Record:
    """The run in this folder stepped again, and then left alone for `AFTERMATH_S`.

    Its states are `start`, `ended` when the run ends, and `data` after the wait. `track` has `qpos` at the start and
    after each step, `farthest` the most that each entry was, and `tool_track` the tool points. `contact_sets` are the
    distinct arrays of touching geom pairs, and `contact_track` says which of them each step had. `rubbing` has a
    sample of each step for each pair of a tool and a surface that it is asked for.

    `loose` are the scene's free bodies, and `robot` a mask of geoms.
    """

    def __init__(self, run: Path, rubbed: Iterable[tuple[str, str]] = ()) -> None:
        self.model = model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
        with np.load(run / "physics" / "run.npz") as file:
            self._record = dict(file)
        self.robot_bodies = np.array([model.body(body).name.startswith(ROBOT) for body in range(model.nbody)])
        for body in range(1, model.nbody):
            self.robot_bodies[body] |= self.robot_bodies[model.body_parentid[body]]
        self.robot = self.robot_bodies[model.geom_bodyid]
        free = model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]
        self.loose: list[int] = free[~self.robot_bodies[free]].tolist()
        self.start = self._first_state()
        mujoco.mj_kinematics(model, self.start)
        self.rubbing: dict[tuple[str, str], list[tuple[float, Array, Array]]] = {pair: [] for pair in rubbed}
        self.data = data = self._first_state()
        self._replay()
        self.replays = np.array_equal(data.qpos, self._record["qpos"])
        data.xfrc_applied = 0
        self.ended = copy(data)
        mujoco.mj_kinematics(model, self.ended)
        self.wait(data, AFTERMATH_S)

    def wait(self, data: mujoco.MjData, seconds: float) -> Array:
        """Steps this state on with its controls held. Gives the mean speed of each body's center of mass, in m/s."""
        mujoco.mj_kinematics(self.model, data)
        before = data.xipos.copy()
        mujoco.mj_step(self.model, data, round(seconds / self.model.opt.timestep))
        mujoco.mj_kinematics(self.model, data)
        return np.asarray(np.linalg.norm(data.xipos - before, axis=1) / seconds)

    @cached_property
    def idle(self) -> mujoco.MjData:
        """The world as it would be had the robot stood still: once at rest, or else after as long as `data` took."""
        data = self._first_state()
        if len(self._record["ctrl"]):
            data.ctrl = self._record["ctrl"][0]
        while (left_s := self.data.time - data.time) > self.model.opt.timestep / 2:
            if self.wait(data, min(0.25, left_s))[~self.robot_bodies].max() < STILL_M_PER_S:
                break
        return data

    @cached_property
    def disturbed(self) -> set[int]:
        """The bodies that a scenario pushed, and those that they touched during the push or just after it."""
        if "xfrc" not in self._record:
            return set()
        model = self.model
        pushed = self._record["xfrc"].any(axis=2)
        bodies = set[int]()
        for body in np.flatnonzero(pushed.any(axis=0)).tolist():
            steps = np.flatnonzero(pushed[:, body])
            numbers = np.unique(self.contact_track[steps[0] : steps[-1] + round(TUMBLE_S / model.opt.timestep)])
            pairs = model.body_weldid[model.geom_bodyid[np.vstack([self.contact_sets[each] for each in numbers])]]
            bodies |= {body, *pairs[(pairs == body).any(axis=1)].ravel().tolist()}
        return bodies

    def state_at(self, step: int) -> mujoco.MjData:
        """The body poses after this many steps, without contacts."""
        data = copy(self.start)
        data.qpos = self.track[step]
        mujoco.mj_kinematics(self.model, data)
        return data

    def bare_cpu_s(self) -> float:
        """The CPU time of the run with nothing but its controls and `mj_step`."""
        data = self._first_state()
        began_s = time.process_time()
        for _ in self._steps(data):
            pass
        return time.process_time() - began_s

    def peak_speed(self, steps: int = 10) -> float:
        """The highest speed of any tool point in m/s, averaged over this many steps."""
        strides = np.linalg.norm(self.tool_track[steps:] - self.tool_track[:-steps], axis=2)
        return float(strides.max(initial=0) / (steps * self.model.opt.timestep))

    def on(self, name: str, support: str) -> bool:
        """Whether the object is at rest and released, with over half of its weight on the support."""
        return self.left_alone(name) and self.lift(name, self.geoms(support)) > 0.5

    def inside(self, name: str, container: str) -> bool:
        """Whether the object rests between the container's walls, supported by it or by loose objects."""
        own = self.geoms(name)
        walls = self.geoms(container)
        loose = np.isin(self.model.body_rootid[self.model.geom_bodyid], self.loose)
        if not self.left_alone(name) or self.lift(name, walls | (loose & ~own)) <= 0.5:
            return False
        body = self.model.body(name).id
        return walled_in(self.model, self.data, body, walls) or racked(self.model, self.data, body, walls)

    def hanging(self, name: str, support: str) -> bool:
        """Whether the object rests on the support alone, with every contact above its center of mass."""
        own = self.geoms(name)
        pairs = self.data.contact.geom
        mine = own[pairs].sum(axis=1) == 1
        above = self.data.contact.pos[mine, 2] > self.data.body(name).subtree_com[2]
        return bool(self.on(name, support) and above.all() and self.geoms(support)[pairs[mine]].any(axis=1).all())

    def arms_that_touched(self, geoms: Array) -> Collection[int]:
        """The arms that ever touched these geoms, each by its first body. The rest of the robot counts as 0."""
        pairs = np.vstack([self._met, self._met[:, ::-1]])
        own = pairs[self.robot[pairs[:, 0]] & geoms[pairs[:, 1]], 0]
        return set(arms_of(self.model)[self.model.geom_bodyid[own]].tolist())

    @property
    def arms_touched(self) -> bool:
        """Whether two arms ever touched each other."""
        arms = arms_of(self.model)[self.model.geom_bodyid[self._met]]
        return bool((arms.all(axis=1) & (arms[:, 0] != arms[:, 1])).any())

    def geoms(self, name: str) -> Array:
        """A mask of the geoms of the named body and its descendants, or else of the one geom with this name."""
        if (body := mujoco.mj_name2id(self.model, mujoco.mjtObj.mjOBJ_BODY, name)) >= 0:
            return subtree(self.model, body)
        return np.asarray(np.arange(self.model.ngeom) == self.model.geom(name).id)

    def lift(self, name: str, supports: Array) -> float:
        """The share of the object's weight that these geoms carry."""
        return float(lifts(self.model, self.data, self.model.body(name).id)[supports].sum())

    def in_hand(self, name: str) -> bool:
        """Whether the robot touches the body at the end."""
        pairs = self.data.contact.geom
        return bool((self.geoms(name)[pairs].any(axis=1) & self.robot[pairs].any(axis=1)).any())

    def left_alone(self, name: str) -> bool:
        """Whether the body is released, and has stayed within `DRIFT_M` since the run ended."""
        body = self.model.body(name).id
        return not self.in_hand(name) and bool(np.linalg.norm(self.data.xipos[body] - self.ended.xipos[body]) < DRIFT_M)

    def _first_state(self) -> mujoco.MjData:
        data = mujoco.MjData(self.model)
        mujoco.mj_setState(self.model, data, self._record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        return data

    def _replay(self) -> None:
        model = self.model
        data = self.data
        masks = {pair: [self.geoms(name) for name in pair] for pair in self.rubbing}
        qpos = data.qpos
        sites = data.site_xpos
        track = [qpos.copy()]
        places = []
        contacts = []
        numbers: dict[bytes, int] = {}
        for _ in self._steps(data):
            track.append(qpos.copy())
            places.append(sites.copy())
            contacts.append(numbers.setdefault(data.contact.geom.tobytes(), len(numbers)))
            for pair, samples in self.rubbing.items():
                samples.append(self._rub(*pair, *masks[pair]))
        tools = [site for site in range(model.nsite) if model.site(site).name.endswith("tcp")]
        self.track = np.array(track)
        self.farthest = np.abs(self.track).max(axis=0)
        self.tool_track = np.reshape(places, (len(places), model.nsite, 3))[:, tools]
        self.contact_sets = [np.frombuffer(pairs, np.intc).reshape(-1, 2) for pairs in numbers]
        self.contact_track = np.array(contacts, int)
        self._met = np.frombuffer(b"".join(numbers), np.intc).reshape(-1, 2)

    def _steps(self, data: mujoco.MjData) -> Iterator[None]:
        record = self._record
        controls = data.ctrl
        for step, row in enumerate(record["ctrl"]):
            controls[:] = row
            if "xfrc" in record:
                data.xfrc_applied = record["xfrc"][step]
            if "mocap" in record:
                data.mocap_pos = record["mocap"][step, :, :3]
                data.mocap_quat = record["mocap"][step, :, 3:]
            mujoco.mj_step(self.model, data)
            yield

    def _rub(self, tool: str, surface: str, tool_geoms: Array, surface_geoms: Array) -> tuple[float, Array, Array]:
        """The normal force between the two, and the tool's position and rotation in the surface's frame."""
        pairs = self.data.contact.geom
        force = np.zeros(6)
        normal = 0.0
        for index in np.flatnonzero(tool_geoms[pairs].any(axis=1) & surface_geoms[pairs].any(axis=1)):
            mujoco.mj_contactForce(self.model, self.data, index, force)
            normal += force[0]
        moving = self.data.body(tool)
        frame = self.data.body(surface)
        axes = frame.xmat.reshape(3, 3)
        return normal, (moving.xpos - frame.xpos) @ axes, axes.T @ moving.xmat.reshape(3, 3)
