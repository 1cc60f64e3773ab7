"""NAVIGATE on legs: its arrival, its stops, a shove, a fall, and the limits that hold through the sway."""

import json

import numpy as np
import pytest

import eisa
from tests.executor.opcodes.test_navigate import FAR, LEFT, base, drive
from tests.executor.rig import Bench, box, graph, node, prop, q, reach, scene_file, wait

pytestmark = pytest.mark.slow

PLATFORM = box("platform", (2, 0, 0.05), (1, 2, 0.05))
ROBOT = {"role": "mobile_base"}


def limited(speed_m_s):
    return {"kinematic_limits": {"max_speed": q(speed_m_s, "m/s")}}


def stepping(bench):
    return bench.session.supervisor.observe().stance.stepping


def shove(bench, force_n, ticks=10):
    trunk = bench.session.assembly.base.body
    bench.data.xfrc_applied[trunk, :2] = force_n
    bench.tick(ticks)
    bench.data.xfrc_applied[trunk] = 0


def tool_track(bench):
    """Each tool's positions in the simulator, a row for each tick until all has ended."""
    sites = [limb.site for limb in bench.session.assembly.limbs.values()]
    rows = []
    while not bench.executor.idle:
        bench.tick()
        rows.append(bench.data.site_xpos[sites])
    return np.array(rows)


def speeds(track):
    return np.linalg.norm(np.diff(track, axis=0), axis=2).max(axis=1) / 0.02


def test_it_walks_up_a_step_without_a_stop_and_ends_standing():
    bench = Bench(PLATFORM, robot="spot")
    bench.succeed(drive(2, 0.6, LEFT, parameters={"mode": "stairs"}))
    assert base(bench).position == pytest.approx((2, 0.6, 0.1), abs=0.01)
    steps = [tick.observation.stance.stepping for tick in bench.ticks]
    assert np.abs(np.diff(np.array(steps, int))).sum() == 2 and not steps[-1]


def test_a_biped_steps_over_the_edges_of_a_rug_and_can_stop_on_one():
    bench = Bench(box("rug", (0.8, 0, 0.004), (0.3, 1.5, 0.004)), robot="t1")
    bench.succeed(drive(1.7, 0))
    bench.succeed(drive(1.15, 0))
    assert base(bench).position[:2] == pytest.approx((1.15, 0), abs=0.02)


def test_a_biped_keeps_its_hands_to_a_speed_limit_through_the_sway():
    bench = Bench(FAR, robot="g1")
    (sent,) = bench.start(drive(1, 0.3, LEFT), safety=limited(0.35))
    assert 0.2 < speeds(tool_track(bench)).max() <= 0.35 and bench.state(sent) == "SUCCEEDED"


@pytest.mark.parametrize(
    ("bodies", "safety", "code", "words"),
    [
        ((FAR,), limited(0.15), "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE", "in a walk"),
        ((PLATFORM,), limited(0.3), "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE", "across a step"),
        ((FAR,), {"stability": {"min_support_margin": q(0.135, "m")}}, "SAFETY.STABILITY", "in a walk"),
    ],
)
def test_a_limit_that_the_sway_alone_breaks_is_refused_unless_it_need_not_walk(bodies, safety, code, words):
    bench = Bench(*bodies, robot="spot")
    error = bench.submit(graph(drive(2, 0), safety=safety))
    assert error.code == code and words in error.message
    bench.succeed(drive(0, 0), safety=safety)


def test_a_walk_over_slippery_ground_is_refused_and_one_beside_it_is_not():
    bench = Bench(box("ice", (1.5, 0, 0.001), (0.5, 0.5, 0.001), more='friction="0.05"'), robot="t1")
    error = bench.submit(graph(drive(1.5, 0)))
    assert error.code == "SAFETY.STABILITY" and "'ice', whose friction is 0.05" in error.message
    bench.succeed(drive(0.2, 0))


@pytest.mark.parametrize("kind", ["pause", "protective", "emergency", "hung"])
def test_a_stop_is_confirmed_only_once_it_stands_and_that_is_within_the_published_time(kind):
    bench = Bench(FAR, robot="spot")
    supervisor = bench.session.supervisor
    (sent,) = bench.start(drive(4, 0))
    bench.until(lambda: base(bench).position[0] > 0.6)
    asked_s = bench.session.time_s
    if kind == "pause":
        bench.executor.pause(sent)
    elif kind == "protective":
        bench.start(node("HALT", {"stop_mode": kind}))
    elif kind == "emergency":
        supervisor.emergency_stop("a test")
        with pytest.raises(eisa.Failure, match="still moves"):
            supervisor.reset()
    else:
        supervisor.apply(None)
        assert "fell silent while the base moved" in supervisor.fault.message
    bench.until(lambda: bench.state(sent) != "RUNNING")
    assert not stepping(bench)
    assert bench.session.time_s - asked_s <= bench.executor.profile.stop_time


def test_after_a_hard_shove_it_plans_again_and_arrives():
    bench = Bench(FAR, robot="spot")
    (sent,) = bench.start(drive(1.2, 0))
    bench.tick(75)
    shove(bench, (0, 150), 20)
    bench.finish()
    assert bench.state(sent) == "SUCCEEDED" and base(bench).position[:2] == pytest.approx((1.2, 0), abs=0.01)
    assert "shoved" in bench.kinds("RECOVERY_ATTEMPTED")[0].details["cause"]["message"]


def test_a_shove_does_not_excuse_a_limit_that_was_asked_for():
    bench = Bench(FAR, robot="spot")
    (sent,) = bench.start(drive(1.2, 0), safety=limited(0.4))
    bench.tick(75)
    shove(bench, (150, 0))
    bench.finish()
    assert bench.error(sent).code == "SAFETY.KINEMATIC_LIMIT"


def test_it_corrects_a_stance_that_ends_off_its_goal():
    bench = Bench(FAR, robot="spot")
    (sent,) = bench.start(drive(0.4, 0))
    controller = bench.executor._manager.controllers["base"]
    bench.until(lambda: controller.playing)
    bench.until(lambda: not controller.playing)
    bench.session.simulator._legs._reference.position += 0.03j
    bench.finish()
    assert bench.state(sent) == "SUCCEEDED" and not bench.kinds("RECOVERY_ATTEMPTED")
    assert max(tick.observation.base.position[1] for tick in bench.ticks) > 0.02 > 2 * abs(base(bench).position[1])


def test_an_arm_plans_again_once_a_shove_has_moved_the_feet():
    bench = Bench(FAR, robot="spot")
    bench.tick(2)
    goal = np.add(bench.position("primary_manipulator"), (0.15, 0, 0.1))
    (sent,) = bench.start(reach(goal.tolist(), None, preferences={"speed": q(0.1, "m/s")}))
    bench.tick(25)
    shove(bench, (0, 150), 15)
    bench.finish()
    assert "to keep its balance" in bench.kinds("RECOVERY_ATTEMPTED")[0].details["cause"]["message"]
    assert bench.state(sent) == "SUCCEEDED"


def test_a_fall_outranks_the_stop_that_was_under_way_and_nothing_succeeds_after_it():
    bench = Bench(FAR, robot="g1")
    (sent,) = bench.start(drive(2, 0))
    bench.tick(50)
    bench.executor.cancel(sent)
    bench.session.supervisor.emergency_stop("a test")
    shove(bench, (0, 600), 20)
    bench.finish()
    later = [bench.run(each)[0] for each in (node("HALT", {}), wait(0.1))]
    assert {bench.error(sent).code, *(result.error.code for result in later)} == {"HARDWARE.FALL"}


def test_it_slows_near_a_person_by_as_much_as_it_sways():
    bench = Bench(prop("person", (2, 0.85, 0.9), (0.15, 0.15, 0.9)), robot="spot")
    bench.start(drive(1.6, 0))
    track = tool_track(bench)
    near = np.hypot(1.85 - track[1:, 0, 0], 0.7) < 0.85  # its flank is then within 0.6 m
    assert 0.05 < speeds(track)[near].max() <= 0.25 < speeds(track).max()


def test_a_gait_that_sways_too_fast_for_that_waits_until_the_person_has_left():
    bench = Bench(prop("person", (9, 0, 0.9), (0.15, 0.15, 0.9)), robot="g1")
    (sent,) = bench.start(drive(1.2, 0))
    bench.tick(50)
    bench.shift("person", (-7.2, 0, 0))
    bench.until(lambda: not stepping(bench))
    world = bench.executor._world
    assert world.scene.distance_m(world.state(), world.assembly.robot_bodies, ["person"], 2) > 0.6
    assert bench.state(sent) == "RUNNING"
    bench.shift("person", (7, 0, 0))
    bench.finish()
    assert bench.state(sent) == "SUCCEEDED"


@pytest.mark.parametrize("robot", ["spot", "stretch"])
def test_stable_applies_to_the_robot(robot):
    bench = Bench(FAR, robot=robot)
    bench.tick(20)
    assert bench.holds({"type": "stable", "entity": ROBOT, "margin": q(0.05, "m")})
    assert not bench.holds({"type": "stable", "entity": ROBOT, "margin": q(0.2, "m")})
    hand = {"type": "stable", "entity": {"role": "end_effector"}}
    assert bench.submit(graph(wait(0, contract={"success": hand}))).code == "UNSUPPORTED.PREDICATE"


def test_a_biped_keeps_the_margin_of_its_capture_point_until_it_is_shoved():
    bench = Bench(FAR, robot="g1")
    (sent,) = bench.start(drive(2, 0), safety={"stability": {"min_support_margin": q(0.01, "m")}})
    bench.tick(150)
    assert bench.state(sent) == "RUNNING"
    shove(bench, (80, 0))
    bench.finish()
    assert bench.error(sent).code == "SAFETY.STABILITY"


def test_a_jostled_walk_is_recorded_and_replays(tmp_path):
    file = tmp_path / "walk.json"
    file.write_text(json.dumps({"eisa_version": "0.1.0", "nodes": [{"node_id": "go", **drive(0.8, 0)}]}))
    out = tmp_path / "run"
    scene = scene_file(tmp_path, FAR)
    result = eisa.run(file, scene=scene, robot="spot", disturb=["jostle"], out=out, save_physics=True)
    (jostle,) = result.disturbances
    forces_n = np.linalg.norm(np.load(out / "physics" / "run.npz")["xfrc"], axis=2).max(axis=1)
    assert result.status == "succeeded" and eisa.replay(out).difference is None
    assert forces_n.max() == pytest.approx(jostle["figures"]["force_n"]) and np.count_nonzero(forces_n) == 100
    with pytest.raises(eisa.InputError, match="panda has none"):
        eisa.run("pick_place", robot="panda", disturb=["jostle"])


def test_it_stands_up_to_walk_but_not_to_stay():
    bench = Bench(FAR, robot="spot")
    bench.succeed(node("CONFIGURE", {"configuration": "crouched"}), drive(0, 0))
    assert bench.executor._world.torso.min() < -0.05
    bench.succeed(drive(0.4, 0))
    assert np.abs(bench.executor._world.torso).max() < 0.02 and base(bench).position[0] == pytest.approx(0.4, abs=0.01)
