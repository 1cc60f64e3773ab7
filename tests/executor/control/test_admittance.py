"""Effort feed-forward: an arm with soft servos can use its whole force budget, and a stiff one needs none."""

import re
import shutil

import numpy as np
import pytest

import eisa
from eisa.isa.errors import Code
from eisa.tasks import bundled_tasks
from tests.executor.rig import Bench, node, pick, q, toward

pytestmark = pytest.mark.slow

SOFT = "aloha"  # its first joint trails by 0.06 rad under some 7 N


def drawer(joint):
    """It is pulled across the reach of both arms, so that their first joints bear the load."""
    return f"""<body name="drawer" pos="0.72 0 0.16">
      <joint name="slide" type="slide" axis="-1 0 0" range="0 0.2" damping="6" {joint}/>
      <geom type="box" size="0.1 0.1 0.04" mass="0.4"/>
      <geom name="handle" type="capsule" size="0.008" fromto="-0.15 -0.05 0 -0.15 0.05 0" mass="0.03"/></body>"""


def pull(bench):
    """Grasps the handle, pulls it by 8 cm and holds it for a second. Gives the pull's result."""
    work = {
        "target": "drawer",
        "interaction": "pull",
        "effect_goal": {"type": "property", "entity": "drawer", "key": "joint/slide", "minimum": q(0.08, "m")},
        "wrench_goal": {"frame": "world/map", "direction": (-1, 0, 0), "max_force": q(40, "N")},
    }
    results = bench.run(
        *(step | {"preferences": {"next_exert": work}} for step in pick("drawer")[:2]), node("EXERT", work)
    )
    bench.tick(50)
    return results[-1]


def efforts(bench):
    return [arm.effort for tick in bench.ticks for arm in tick.command.joints.values() if arm.effort is not None]


def stiff_task(folder, factor):
    """The bundled drawer with its resistance multiplied, as a program and a scene."""
    shutil.copytree(bundled_tasks()["open_drawer"].program.parent, task := folder / "task")
    scene = task / "env.yaml"
    scene.write_text(re.sub(r"factor_range: \[.*?\]", f"factor_range: [{factor}, {factor}]", scene.read_text()))
    return task / "program.yaml", scene


@pytest.mark.parametrize("joint", ['frictionloss="11"', 'frictionloss="1" stiffness="125"'])
def test_a_soft_arm_pulls_and_holds_a_stiff_drawer_and_then_withdraws_the_effort(joint):
    bench = Bench(drawer(joint), robot=SOFT)
    assert pull(bench).error is None
    assert bench.session.supervisor.fault is None
    assert np.abs(efforts(bench)).max() > 1
    assert bench.executor.snapshot().joint_positions["slide"] > 0.075
    bench.run(node("RELEASE", {"object": "drawer"}), node("REACH", {"goal": toward("clear_of", "drawer")}))
    assert all(tick.observation.fault is None for tick in bench.ticks)
    assert all(arm.effort is None for arm in bench.ticks[-1].command.joints.values())


def test_a_soft_arm_finds_a_locked_drawer_jammed_and_ceases_to_pull():
    bench = Bench(drawer('frictionloss="100"'), robot=SOFT)
    assert pull(bench).error.code == Code.JAMMED
    forces_n = [max(np.linalg.norm(at.force_n) for at in tick.observation.wrenches.values()) for tick in bench.ticks]
    assert max(forces_n) < bench.session.assembly.robot.body.arms["left_arm"].rated_force_n
    assert forces_n[-1] < 5


def test_a_stiff_arm_is_sent_no_effort():
    bench = Bench(drawer('frictionloss="11"'))
    assert pull(bench).error is None
    assert not efforts(bench)


def test_the_bend_of_a_soft_arm_that_wipes_hard_does_not_count_as_leaving_its_path(tmp_path):
    bundled = bundled_tasks()["wipe_table"].program
    (program := tmp_path / "program.yaml").write_text(bundled.read_text().replace("force: 8", "force: 12"))
    assert eisa.run(program, scene=bundled.parent / "env.yaml", robot=SOFT, seed=2).error is None


def test_a_run_with_efforts_replays_from_its_trace(tmp_path):
    program, scene = stiff_task(tmp_path, 5)
    result = eisa.run(program, scene=scene, robot=SOFT, out=tmp_path / "run")
    assert result.status == "succeeded"
    assert eisa.replay(tmp_path / "run").difference is None


@pytest.mark.parametrize("fps", [50, 10])
def test_a_demonstration_of_joint_positions_pulls_as_hard_and_replays(tmp_path, fps):
    program, scene = stiff_task(tmp_path, 5)
    made = eisa.collect(program, scene=scene, robot=SOFT, episodes=1, fps=fps, workers=1, out=tmp_path / "set")
    assert (made.added, made.attempts) == (1, 1)
    assert eisa.replay_dataset(made.folder, workers=1).exact == 1
