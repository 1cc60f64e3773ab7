"""The coat goes from the sofa to the rack, or the run says where that failed."""

import shutil

import pytest

import eisa
from eisa.api.session import Session
from eisa.bench.oracle.claims import Claims
from eisa.robots import load_robot
from eisa.scene import load_scene
from eisa.tasks import bundled_tasks
from tests.executor.opcodes.test_navigate import BOTH

pytestmark = pytest.mark.slow

TASK = bundled_tasks()["hang_coat"].program.parent


@BOTH
def test_one_hand_written_graph_hangs_the_coat(robot, tmp_path):
    result = eisa.run(TASK / "graph.yaml", robot=robot, out=tmp_path, save_physics=True)
    assert result.status == "succeeded", result.error
    assert Claims(hanging=[("coat", "rack")]).faults(tmp_path) == []


def test_an_arm_with_no_base_refuses_that_graph():
    result = eisa.run(TASK / "graph.yaml", robot="panda")
    assert result.status == "refused" and result.error.matches("UNSUPPORTED") and "NAVIGATE" in result.error.message


def test_a_rack_without_its_hook_is_named_as_the_cause(tmp_path):
    shutil.copytree(TASK, tmp_path, dirs_exist_ok=True)
    rack = (tmp_path / "rack.xml").read_text()
    (tmp_path / "rack.xml").write_text(rack[: rack.index('<body name="hook"')] + "</worldbody></mujoco>")
    result = eisa.run("hang_coat", scene=tmp_path / "env.yaml")
    assert result.status == "refused" and "'rack' has no peg" in result.error.message
    assert result.error.details["node_id"] == "call1.carry"


def test_a_hook_that_is_seen_but_is_not_there_fails_the_carry_and_the_coat_stays_in_the_hand():
    session = Session(load_scene(TASK / "env.yaml"), load_robot("panda_mobile"))
    session.settle()
    model = session.simulator._model
    hook = model.geom_bodyid == model.body("hook").id
    model.geom_contype[hook] = model.geom_conaffinity[hook] = 0
    session.executor.submit(eisa.compile_task("hang_coat", robot="panda_mobile"))
    while not session.executor.idle:
        session.tick()
    failed = [each.result for each in session.executor.drain() if each.result and each.state == "FAILED"]
    assert [(each.node_id, each.error.code) for each in failed] == [("call1.carry", "EXECUTION.NO_SUPPORT")]
    assert "coat" in session.executor.snapshot().held.values()
