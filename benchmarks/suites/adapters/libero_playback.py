"""Plays a file of demonstrations open loop in a stock LIBERO environment. It uses nothing of eisa but the pipe."""

import json

import h5py
import numpy as np
from libero.libero.envs import TASK_MAPPING
from libero.libero.utils.dataset_utils import get_dataset_info
from libero.libero.utils.utils import postprocess_model_xml

from eisa.robosuite.server.requests import serve


class Player:
    def play(self, file: str, from_model_file: bool) -> list[dict]:
        """For each demonstration: its seed, whether LIBERO's check holds at its end, and how far its states stray.

        It starts as LIBERO's evaluation does, by a seed and a state, or else as its scripts do, from `model_file`.
        """
        get_dataset_info(file, verbose=False)  # raises for a file that LIBERO cannot read
        with h5py.File(file, "r") as content:
            meta = json.loads(content["data"].attrs["env_args"])
            arguments = meta["env_kwargs"] | {"has_offscreen_renderer": False, "use_camera_obs": False}
            env = TASK_MAPPING[meta["problem_name"]](**arguments)
            return [_play(env, demo, from_model_file) for demo in content["data"].values()]


def _play(env, demo: h5py.Group, from_model_file: bool) -> dict:
    env.seed(int(demo.attrs["seed"]))
    env.reset()
    if from_model_file:
        env.reset_from_xml_string(postprocess_model_xml(demo.attrs["model_file"]))
        env.sim.reset()
    env.sim.set_state_from_flattened(demo.attrs["init_state"])
    env.sim.forward()
    positions = slice(1, 1 + env.sim.model.nq)
    drift = 0.0
    for state, action in zip(demo["states"][()], demo["actions"][()], strict=True):
        drift = max(drift, float(np.abs(env.sim.get_state().flatten() - state)[positions].max()))
        env.step(action)
    passed = bool(env._check_success())
    return {"seed": int(demo.attrs["seed"]), "passed": passed, "drift": drift, "steps": len(demo["actions"])}


if __name__ == "__main__":
    serve(Player)
