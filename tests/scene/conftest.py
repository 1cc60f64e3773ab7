import json

import mujoco
import pytest

from eisa.scene import load_scene


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def mjcf(tmp_path):
    """Loads a scene whose world begins on line 3."""

    def load(world, rest="", name="scene.xml"):
        (tmp_path / name).write_text(f"<mujoco>\n<worldbody>\n{world}\n</worldbody>\n{rest}</mujoco>")
        return load_scene(tmp_path / name)

    return load


@pytest.fixture
def env(tmp_path):
    def load(*objects, events=(), seed=0, **simulation):
        data = {"environment_id": "test", "simulation": {"rigid_object": objects, **simulation}}
        data["env"] = {"events": {f"event_{index}": each for index, each in enumerate(events)}}
        (tmp_path / "env.yaml").write_text(json.dumps(data, indent=1))
        return load_scene(tmp_path / "env.yaml", seed)

    return load


@pytest.fixture
def simulate():
    """The scene's state after some seconds of stock MuJoCo."""

    def run(scene, seconds=0.0):
        model = scene.spec.copy().compile()
        data = mujoco.MjData(model)
        mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
        mujoco.mj_forward(model, data)
        return data

    return run
