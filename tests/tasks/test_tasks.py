"""Whole runs, each judged again from its physics record."""

import gc
import os
import subprocess
import sys

import numpy as np
import pytest

import eisa
from benchmarks.generated import episode
from eisa.api.config import RunConfig
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import measure
from eisa.model import Assembly
from eisa.tasks import bundled_tasks
from tests.api import runs
from tests.executor.rig import MOBILE, ROBOTS, TWO_ARMED
from tests.tasks.variants import Stated, outcome_of, variant

pytestmark = pytest.mark.slow

OTHER_BODIES = {"hand_over": TWO_ARMED, "parallel_sort": TWO_ARMED, "fetch": MOBILE, "hang_coat": MOBILE}
OTHER_BODIES["carry_box"] = TWO_ARMED
RUNS = [
    *((task, 0, robot) for task in bundled_tasks() for robot in OTHER_BODIES.get(task, ROBOTS)),
    *(("pick_place", 0, robot) for robot in (*TWO_ARMED, *MOBILE)),
]


@pytest.mark.parametrize(("task", "seed", "robot"), RUNS)
def test_a_task_succeeds_and_the_physics_agrees(task, robot, seed):
    outcome = measure(task, RunConfig(robot=robot, seed=seed))
    assert (outcome.status, outcome.message) == ("succeeded", "")


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("kind", "seed"), [("cabinets", 0), ("scenes", 0), ("scenes", 1), ("scenes", 2)])
def test_a_generated_task_succeeds_and_the_physics_agrees(kind, robot, seed):
    outcome = episode(kind, robot, seed)
    assert (outcome.status, outcome.message) == ("succeeded", "")


def test_a_linked_finger_does_not_fold_as_it_pushes_a_drawer_shut():
    """This cabinet can be pushed only aslant. With the jaws' travel in the plane of that slant, a finger gives way."""
    outcome = episode("cabinets", "ur5e", 1017)
    assert (outcome.status, outcome.message) == ("succeeded", "")


def test_two_processes_give_the_same_controls_bit_for_bit(tmp_path):
    code = "import eisa, sys; eisa.run('over_the_wall', robot='ur5e', seed=5, out=sys.argv[1], save_physics=True)"
    records = []
    for hash_seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-c", code, tmp_path / hash_seed], env=environment, check=True)
        records.append(np.load(tmp_path / hash_seed / "physics" / "run.npz"))
    assert len(records[0]["ctrl"]) > 1000
    assert all(records[0][key].tobytes() == records[1][key].tobytes() for key in ("state", "ctrl", "qpos"))
    assert Claims(on=[("block", "table")], inside=[("block", "tray")], untouched=["block"]).faults(tmp_path / "1") == [
        "block is not on table",
        "block was touched",
    ]


def test_the_result_says_where_an_object_let_go_in_the_air_came_to_be():
    result = eisa.run("repeated_pick_place")
    assert result.status == "succeeded"
    assert result.objects["cube"].position_m == pytest.approx((-0.4, 0.48, 0.025), abs=0.012)


def test_an_episode_frees_its_models_without_the_collector():
    def models():
        return sum(isinstance(each, Assembly) for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = models()
        assert eisa.run("pick_place").status == "succeeded" and models() == before
    finally:
        gc.enable()


def test_jaws_that_must_narrow_to_fit_do_so_before_the_hand_gets_there(tmp_path):
    objects = {"goal": Stated((0.062, -0.033)), "box": Stated((-0.048, -0.002), 77, (1.01, 1.09, 1.12), 0.372)}
    assert outcome_of(tmp_path, "push_to_goal", "panda", **objects) == ("succeeded", "")


def test_a_scene_with_fifty_objects_works(tmp_path):
    cubes = "".join(
        f'<body name="cube{n}" pos="{0.3 + n % 5 * 0.09} {n // 5 * 0.09 - 0.55} 0.015"><freejoint/>'
        '<geom type="box" size=".015 .015 .015"/></body>'
        for n in range(50)
    )
    plate = '<body name="plate" pos="0.4 0.4 0.005"><geom type="cylinder" size="0.06 0.005"/></body>'
    (scene := tmp_path / "many.xml").write_text(
        f'<mujoco><worldbody><geom type="plane" size="2 2 .1"/>{plate}{cubes}</worldbody></mujoco>'
    )
    result = eisa.run(runs.program("cube27"), scene=scene, out=tmp_path / "run", save_physics=True)
    others = [f"cube{n}" for n in range(50) if n != 27]
    assert result.status == "succeeded"
    assert Claims(on=[("cube27", "plate")], untouched=others).faults(tmp_path / "run") == []


def test_a_crossed_thread_is_not_forgiven_by_a_recovery(tmp_path):
    scene = variant(tmp_path, "drive_screw")
    part = scene.with_name("workpiece.xml")
    part.write_text(part.read_text().replace("0.00063662", "0.001114"))  # 7 mm a turn, where the program says 4
    result = eisa.run(scene.with_name("program.yaml"), scene=scene)
    assert (result.status, result.error.code, list(result.recoveries)) == ("failed", "EXECUTION.DECOUPLED", [])
