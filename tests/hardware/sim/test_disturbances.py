import json
import math

import mujoco
import numpy as np
import pytest

import eisa
from eisa.hardware.sim.disturbances.obstacles import OBSTACLE, PERSON
from eisa.hardware.sim.disturbances.script import KINDS, chosen
from tests.executor.rig import CUBE, PLATE, ROBOTS, Bench, box, graph, pick, place


def disturbed(*kinds, **options):
    """Runs until the disturbances are over, whatever the executor makes of them."""
    bench = Bench(disturb=kinds, **options)
    bench.submit(graph(*pick(), *place()))
    while len([entry for entry in bench.session.disturbances if entry["end_s"]]) < len(kinds):
        assert bench.session.time_s < 15
        bench.tick()
    return bench


def track(bench, name, entry):
    seen = (tick.observation for tick in bench.ticks)
    return [each.poses[name].position for each in seen if each.time_s >= entry["start_s"] - 0.02]


def touched(bench, name):
    return [contact for tick in bench.ticks for contact in tick.observation.contacts if name in contact[:2]]


@pytest.mark.parametrize(("robot", "seed"), [(robot, seed) for robot in ROBOTS for seed in range(2)])
def test_a_shove_slides_the_object_before_it_is_grasped(robot, seed):
    bench = disturbed("shove", robot=robot, seed=seed)
    (entry,) = bench.session.disturbances
    first, *_, last = track(bench, "cube", entry)
    assert 0.02 <= math.dist(first, last) <= 0.06
    assert entry["figures"]["moved_m"] == pytest.approx(math.dist(first, last), abs=0.003)
    assert last[2] == pytest.approx(0.02, abs=0.001)


@pytest.mark.parametrize("seed", [0, 3, 4])
def test_a_shove_keeps_the_object_on_a_narrow_shelf(seed):
    shelf, cube = box("shelf", (0.5, -0.2, 0.05), (0.03, 0.2, 0.05)), box("cube", (0.5, -0.15, 0.12), mass=0.1)
    bench = Bench(shelf, cube, disturb=["shove"], seed=seed)
    bench.run(*pick()[:2])
    assert bench.session.disturbances[0]["figures"]["moved_m"] > 0.02
    assert bench.position("cube")[2] == pytest.approx(0.12, abs=0.002)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("seed", "out"), [(0, True), (1, False)])
def test_a_tug_shifts_the_load_or_makes_it_drop_nearby(robot, seed, out):
    bench = disturbed("tug", robot=robot, seed=seed)
    bench.tick(12)
    (entry,) = bench.session.disturbances
    first, *_, last = track(bench, "cube", entry)
    assert entry["figures"]["pulled_out"] == out
    assert entry["figures"]["moved_m"] >= 0.003
    assert (last[2] < 0.03) == out
    assert not out or math.dist(first, last) < 0.08


@pytest.mark.parametrize("heeded", [True, False])
def test_an_obstacle_is_hit_only_by_a_robot_that_goes_on(heeded):
    calm = Bench()
    calm.submit(graph(*pick()))
    calm.tick(70)
    session, hit = Bench(disturb=["block"]).session, False
    assert math.hypot(*session.supervisor.observe().poses[OBSTACLE].position) > 2
    for command in [tick.command for tick in calm.ticks] + [None] * 180:
        session.supervisor.apply(None if heeded and session.disturbances else command)
        hit |= any(OBSTACLE in contact[:2] for contact in session.supervisor.observe().contacts)
    assert session.disturbances[0]["figures"]["gap_m"] > 0.05
    assert hit != heeded
    assert math.hypot(*session.supervisor.observe().poses[OBSTACLE].position) > 2


def test_a_person_walks_up_lingers_and_leaves():
    bench = disturbed("person")
    (entry,) = bench.session.disturbances
    path = np.array(track(bench, PERSON, entry))
    assert [entity.id for entity in bench.executor.manifest.entities if entity.person] == [PERSON]
    assert 0.1 <= entry["figures"]["gap_m"] <= 0.5
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() <= 1.6 * 0.02
    assert path[-1] == pytest.approx(path[0], abs=0.04)
    assert not touched(bench, PERSON)


def test_stock_mujoco_replays_a_disturbed_record(tmp_path):
    session = disturbed("shove", "person", record=True).session
    session.simulator.save_record(tmp_path)
    model, record = mujoco.MjModel.from_binary_path(str(tmp_path / "model.mjb")), dict(np.load(tmp_path / "run.npz"))
    data = mujoco.MjData(model)
    mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
    assert not data.xfrc_applied.any()
    for ctrl, xfrc, mocap in zip(record["ctrl"], record["xfrc"], record["mocap"], strict=True):
        data.ctrl[:], data.xfrc_applied[:], data.mocap_pos[:], data.mocap_quat[:] = (
            ctrl,
            xfrc,
            mocap[:, :3],
            mocap[:, 3:],
        )
        mujoco.mj_step(model, data)
    assert np.array_equal(data.qpos, record["qpos"])
    assert np.flatnonzero(record["xfrc"].any(axis=(0, 2))).tolist() == [model.body("cube").id]


def test_an_undisturbed_record_has_controls_alone(tmp_path):
    bench = Bench(record=True)
    bench.tick()
    bench.session.simulator.save_record(tmp_path)
    assert set(np.load(tmp_path / "run.npz")) == {"state", "ctrl", "qpos"}


def test_the_seed_decides_and_the_log_is_plain_data():
    logs = [json.dumps(disturbed("shove", seed=seed).session.disturbances) for seed in (0, 0, 1)]
    assert logs[0] == logs[1] != logs[2]
    assert {kind for seed in range(20) for kind in chosen(["any"], seed)} == set(KINDS) - {"any", "topple", "jostle"}


def test_an_unknown_kind_or_a_taken_name_is_bad_input():
    with pytest.raises(eisa.InputError, match="shove"):
        Bench(disturb=["shov"])
    with pytest.raises(eisa.InputError, match="kept for a disturbance"):
        Bench(CUBE, PLATE, box(PERSON, (1, 1, 1)), disturb=["person"])
