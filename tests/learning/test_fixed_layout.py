"""A scene whose seeds do not move its objects is said to be so."""

import pytest
from typer.testing import CliRunner

from eisa.cli.app import app
from tests.hardware.pictures.views import PICK, loaded

SCENE = """<mujoco><worldbody>
  <body name="table" pos="0.4 0 -0.02"><geom type="box" size="0.7 0.7 0.02"/></body>
  <body name="cube" pos="0.45 0 0.02"><freejoint/><geom type="box" size="0.02 0.02 0.02"/></body>
</worldbody></mujoco>"""
WRAPPER = """
environment_id: wrapped
simulation: {scene: {fpath: scene.xml}}
env: {events: {only: {func: %s, params: {entity_cfg: {uid: cube}, %s}}}}
"""
NOTE = "the objects start in the same places"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "scene.xml").write_text(SCENE)
    moved = ("randomize_rigid_object_pose", "position_range: [[-0.05, -0.05, 0], [0.05, 0.05, 0]]")
    (tmp_path / "moved.yaml").write_text(WRAPPER % moved)
    (tmp_path / "weighed.yaml").write_text(WRAPPER % ("randomize_rigid_object_mass", "mass_range: [0.05, 0.1]"))
    (tmp_path / "idle.py").write_text("def policy(observation):\n    return [0] * 7\n")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("scene", "is_fixed"), [("scene.xml", True), ("weighed.yaml", True), ("moved.yaml", False), ("pick_place", False)]
)
def test_a_layout_is_fixed_unless_an_event_moves_something(scene, is_fixed):
    assert loaded(PICK, scene=scene).layout.has_fixed_layout() == is_fixed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "scene", "is_noted"),
    [
        ("collect --out data", "scene.xml", True),
        ("collect --out data", "moved.yaml", False),
        ("eval --agent idle.py:policy --actions delta --time-limit 0.2", "scene.xml", True),
    ],
)
def test_the_commands_say_so(command, scene, is_noted):
    options = f"--scene {scene} --episodes 2 --fps 10 --workers 1"
    result = CliRunner().invoke(app, [*command.split(), "pick up the cube", *options.split()])
    assert result.exit_code == 0, result.output
    assert (NOTE in result.output) == is_noted
