"""The physics record, from which anyone can step a run again with stock MuJoCo."""

import io
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from eisa._util.documents.writer import write_whole
from eisa.geometry.transform import Array


def mocap_poses(data: mujoco.MjData) -> Array:
    """A row for each mocap body: its position, then its quaternion as wxyz."""
    return np.concatenate((data.mocap_pos, data.mocap_quat), 1)


class PhysicsLog:
    """The start state and every control of a run. Only a `disturbed` one holds applied forces and mocap poses."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, *, disturbed: bool) -> None:
        self._model = model
        self._data = data
        self._disturbed = disturbed
        self._state = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION))
        mujoco.mj_getState(model, data, self._state, mujoco.mjtState.mjSTATE_INTEGRATION)
        self._ctrl: list[Array] = []
        self._xfrc: list[Array] = []
        self._mocap: list[Array] = []

    def note_controls(self, rows: Array) -> None:
        """Adds one period's controls, a row for each step."""
        self._ctrl.append(rows)

    def note_disturbance(self) -> None:
        """Adds the applied forces and mocap poses. Call it before each step."""
        self._xfrc.append(self._data.xfrc_applied.copy())
        self._mocap.append(mocap_poses(self._data))

    def save(self, folder: Path) -> None:
        """Writes `model.mjb` and `run.npz`."""
        model = self._model
        folder.mkdir(exist_ok=True)
        compiled = np.empty(mujoco.mj_sizeModel(model), np.uint8)
        mujoco.mj_saveModel(model, buffer=compiled)  # given a file, it only warns of a short write
        write_whole(folder / "model.mjb", compiled.tobytes())
        ctrl = np.concatenate([np.empty((0, model.nu)), *self._ctrl])
        arrays: dict[str, Any] = {"state": self._state, "ctrl": ctrl, "qpos": self._data.qpos}
        if self._disturbed:
            arrays["xfrc"] = np.reshape(self._xfrc, (len(ctrl), model.nbody, 6))
            arrays["mocap"] = np.reshape(self._mocap, (len(ctrl), model.nmocap, 7))
        np.savez_compressed(archive := io.BytesIO(), **arrays)
        write_whole(folder / "run.npz", archive.getvalue())
