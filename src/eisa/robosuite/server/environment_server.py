"""Serves one environment. Between two resets, nothing but `env.step` changes it."""

from __future__ import annotations

import base64
import random
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from eisa.robosuite.server.arm import Arm
from eisa.robosuite.server.export import Export, joint_name, with_body_poses
from eisa.robosuite.server.pictures import draw
from eisa.robosuite.server.requests import UnsupportedError, serve
from eisa.robosuite.server.sources import make_source
from eisa.robosuite.server.stand_ins import color_primitives, replace_visual_meshes

MOST_RESETS = 20
SETTLE_S = 0.5  # since a reset leaves objects in the air
SETTLE_AT_MOST_S = 3.0
STILL_M_S = 0.002
PUT_AWAY_M = 5.0  # robosuite moves the objects that a task does not use farther than this from the origin


class EnvironmentServer:
    """Each public method is a request."""

    def open(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Makes the environment, and returns its task in words."""
        _seed(None, 0)
        self._source = source = make_source(settings)
        self._env = source.env
        self._env.ignore_done = True
        self._seed: int | None = None
        self._observed: dict[str, Any] = {}
        return {
            "instruction": source.instruction,
            "viewpoint": source.viewpoint,
            "period_s": self._env.control_timestep,
        }

    def export(self, seed: int, folder: str) -> dict[str, Any]:
        """Writes the scene of a seed as `scene.xml`, and returns the robot."""
        self._start(seed)
        model = self._model
        data = self._data
        arm = Arm(self._env)
        xml = self._env.model.get_xml()
        scene = Export(xml, model, data)
        scene.remove([arm.root, *self._put_away()])
        color_primitives(model, scene, Path(folder))
        replace_visual_meshes(model, scene, Path(folder))
        scene.add_mount(data.body(arm.root).xpos, data.body(arm.root).xquat)
        scene.add_start_keyframe()
        Path(folder, "scene.xml").write_text(scene.text(), "utf-8")
        robot = Export(xml, model, data)
        robot.keep_solids_of(arm.root)
        return {"mjcf": robot.text(), "arm": arm.description()}

    def begin(self, seed: int) -> dict[str, Any]:
        """Begins an episode. Returns the first reading, and the names of the joints and geoms that readings number."""
        self._start(seed)
        model = self._model
        self._dofs = [model.joint(name).dofadr[0] for name in Arm(self._env).description()["joints"]]
        self._rows: list[dict[str, Any]] = []
        return {
            "joints": {joint_name(model, joint): model.jnt_qposadr[joint] for joint in range(model.njnt)},
            "geoms": [self._lineage(geom) for geom in range(model.ngeom)],
            "reading": self._reading(),
        }

    def step(self, action: list[float]) -> dict[str, Any]:
        """Takes one action, and returns the reading after it."""
        own = {key: np.array(value) for key, value in self._observed.items() if np.ndim(value) == 1}
        state = self._env.sim.get_state().flatten()
        self._observed = self._env.step(np.array(action))[0]
        self._rows.append({**own, "actions": action, "states": state, "success": self.check_success()})
        return self._reading()

    def check_success(self) -> bool:
        """The environment's own check."""
        return bool(self._env._check_success())

    def picture(self, camera: str, width: int, height: int) -> str:
        """A camera's RGB bytes, in Base64."""
        return base64.b64encode(draw(self._env, camera, width, height).tobytes()).decode()

    def record(self) -> dict[str, Any]:
        """Each action so far, with the state and observations before it and the `success` after it."""
        env = self._env
        keys = self._rows[0] if self._rows else ()
        attributes = {
            **self._source.attributes,
            "env_name": type(env).__name__,
            "env_kwargs": {**Arm(env).facts(), **self._source.arguments},
            "model_file": with_body_poses(env.model.get_xml(), self._model),
        }
        return {"arrays": {key: [row[key] for row in self._rows] for key in keys}, "attributes": attributes}

    @property
    def _model(self) -> mujoco.MjModel:
        return self._env.sim.model._model

    @property
    def _data(self) -> mujoco.MjData:
        return self._env.sim.data._data

    def _start(self, seed: int) -> None:
        """Starts from a seed's settled state just as robosuite's playback does, so that the actions replay there."""
        env = self._env
        if seed != self._seed:
            self._seed = None
            self._reset(seed)
            self._settle()
            self._settled = env.sim.get_state().flatten()
            self._seed = seed
        env.deterministic_reset = True
        env.reset()
        env.deterministic_reset = False
        self._set_state(self._settled)
        self._observed = env._get_observations(force_update=True)

    def _reset(self, seed: int) -> None:
        _seed(self._env, seed)
        for left in reversed(range(MOST_RESETS)):
            try:
                self._env.reset()
                break
            except Exception as error:
                if type(error).__name__ != "RandomizationError":
                    raise
                if not left:
                    raise UnsupportedError(f"it found no room for its objects in {MOST_RESETS} resets") from None
        states = self._source.initial_states
        self._set_state(self._env.sim.get_state().flatten() if states is None else states[seed % len(states)])

    def _set_state(self, state: Any) -> None:
        """Also clears the gripper's target, which no state holds and only a hard reset clears."""
        gripper = Arm(self._env).gripper
        gripper.current_action = np.zeros(gripper.dof)
        self._env.sim.set_state_from_flattened(np.array(state))
        self._env.sim.forward()

    def _settle(self) -> None:
        env = self._env
        idle = Arm(env).idle_action()
        near = ~np.isin(self._model.body_rootid, [self._model.body(name).id for name in self._put_away()])
        for step in range(1, round(SETTLE_AT_MOST_S / env.control_timestep)):
            before_m = self._data.xipos[near]
            env.step(idle)
            speed_m_s = np.abs(self._data.xipos[near] - before_m).max() / env.control_timestep
            if step >= round(SETTLE_S / env.control_timestep) and speed_m_s < STILL_M_S:
                return

    def _put_away(self) -> list[str]:
        tops = map(self._data.body, np.flatnonzero(self._model.body_parentid == 0))
        return [body.name for body in tops if np.linalg.norm(body.xpos) > PUT_AWAY_M]

    def _lineage(self, geom: int) -> list[str]:
        """The geom's name, and then those of its body and the bodies above that."""
        names = [self._model.geom(geom).name]
        body = self._model.geom_bodyid[geom]
        while body:
            names.append(self._model.body(body).name)
            body = self._model.body_parentid[body]
        return names

    def _reading(self) -> dict[str, Any]:
        """It computes nothing in the simulator's data, which would change how its solver goes on."""
        model = self._model
        data = self._data
        inertia = np.zeros((len(self._dofs), model.nv))
        for row, unit in zip(inertia, np.eye(model.nv)[self._dofs]):
            mujoco.mj_mulM(model, data, row, unit)
        contact = data.contact
        active = np.flatnonzero(contact.efc_address >= 0)
        local = np.zeros((len(active), 6))
        for row, index in zip(local, active):
            mujoco.mj_contactForce(model, data, index, row)
        return {
            "qpos": data.qpos,
            "arm_velocity": data.qvel[self._dofs],
            "arm_inertia": inertia[:, self._dofs],
            "contact_geoms": np.column_stack([contact.geom2[active], contact.geom1[active]]),
            "contact_positions_m": contact.pos[active],
            "contact_forces_n": np.einsum("ci,cij->cj", local[:, :3], contact.frame[active].reshape(-1, 3, 3)),
        }


def _seed(env: Any, seed: int) -> None:
    """robosuite 1.4 draws from NumPy's global generator, and 1.5 from one that its samplers share."""
    random.seed(seed)
    np.random.seed(seed)
    if rng := getattr(env, "rng", None):
        rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state


if __name__ == "__main__":
    serve(EnvironmentServer)
