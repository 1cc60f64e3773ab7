"""Files that were written for EmbodiChain's simulator."""

import pytest

import eisa
from tests.deployment.folders import ENV, ONCE, ROBOT, TASK, deployed

THEIR_ROBOT = """\
embodiment_id: their_arm
sensor: []
simulation: {uid: arm, class_type: FrankaPanda, control_parts: {arm: ["joint[1-7]"], eef: [finger]}}
skill_profile: {contract_id: single_arm_parallel_gripper, profile_id: theirs, resources: [], command_presets: []}
"""


@pytest.fixture
def task(tmp_path):
    task = deployed(
        tmp_path, ONCE, (TASK, "init_rot:", "uid: theirs, init_qpos: [0, 0, 0, 0, 0, 0, 0, 0, 0], init_rot:")
    )
    (tmp_path / ROBOT).write_text(THEIR_ROBOT)
    return task


def test_settings_for_recording_are_unused(tmp_path):
    task = deployed(tmp_path, (ENV, "dataset: {}", "record_trajectory: true, trajectory_save_dir: out"))
    assert {"$.env.record_trajectory", "$.env.trajectory_save_dir"} <= set(eisa.check(task).unused)


def test_their_embodiment_gets_a_message_that_says_what_to_do(task):
    with pytest.raises(eisa.InputError, match=r"ur5e.yaml: is written for EmbodiChain's simulator.*give --robot"):
        eisa.run(task)


def test_another_robot_stands_in_for_it(task, tmp_path):
    result = eisa.run(task, robot="ur5e", out=tmp_path / "run")
    assert (result.status, result.robot) == ("projected", "ur5e")
    assert result.objects["cube"].position_m[:2] == pytest.approx((-0.4, 0.48), abs=0.02)
    assert eisa.run(tmp_path / "run/graph.json", robot="ur5e").digests["motion"] == result.digests["motion"]
    assert {"embodiment.component", "embodiment.overrides.init_qpos"} <= set(eisa.check(task, robot="ur5e").unused)
