"""Reaching with the waist and the legs, in physics: accuracy, balance, postures, stops, and two arms on one torso."""

import json
from functools import cache

import numpy as np
import pytest
from ruamel.yaml import YAML

from eisa.hardware.protocol import Command, JointCommand
from eisa.robots import load_robot
from tests.executor.opcodes.test_exert import BUTTON, by_touch, exert, joint
from tests.executor.rig import Bench, box, graph, node, pick, place, pose, prop, reach

FAR = box("cube", (3, 0, 0.02), mass=0.05)
LEFT, RIGHT = ({"role": "end_effector", "id": side} for side in ("left", "right"))


def configure(name, **more):
    return node("CONFIGURE", {"configuration": name, **more})


def go(position, hand=RIGHT, **more):
    step = reach(position, None)
    step["parameters"] |= {"resource": hand, **more}
    return step


@cache
def posture(robot, name):
    return np.array(load_robot(robot).body.postures[name]["torso"])


def torso(bench):
    return bench.ticks[-1].observation.joints["torso"].position


def site(bench, side):
    return bench.data.site_xpos[bench.session.assembly.limbs[side].site].copy()


def staying(bench, hand):
    return {"type": "pose_in", "subject": hand, "pose": pose(bench.position_of(hand))}


class Body(Bench):
    """Keeps the simulator's own tool points and center of mass, at each tick."""

    def __init__(self, *bodies, robot="g1"):
        super().__init__(*bodies or [FAR], robot=robot)
        self.tools = {name: [] for name in self.session.assembly.limbs}
        self.centers = []

    def tick(self, count=1):
        for _ in range(count):
            super().tick()
            for name, track in self.tools.items():
                track.append(site(self, name))
            self.centers.append(self.data.subtree_com[self.session.assembly.base.body].copy())

    def position_of(self, hand):
        return self.executor.snapshot().tool_poses[hand["id"]].position_m

    def commanded(self, side):
        scene = self.executor._manager.scene
        part = self.session.assembly.limbs[side].manipulator.arm_part
        joints = ((tick.observation.base, tick.command.joints) for tick in self.ticks)
        arms = ((scene.arm(side, base, told["torso"].position), told[part].position) for base, told in joints)
        return np.array([arm.tool(own).position for arm, own in arms])


def test_the_tool_keeps_to_its_path_from_the_floor_to_overhead_with_the_feet_flat():
    bench = Body()
    for goal in [(0.3, -0.25, 0.1), (0.7, -0.1, 0.8), (0.3, -0.2, 1.45)]:
        bench.succeed(go(goal))
        assert np.linalg.norm(site(bench, "right") - goal) < 0.002
    assert np.linalg.norm(bench.commanded("right") - bench.tools["right"], axis=1).max() < 0.002
    assert np.abs(np.array(bench.centers)[:, 0]).max() < 0.085 - 0.035  # half a sole, less most of the margin
    assert not any(tick.observation.stance.stepping for tick in bench.ticks)
    assert min(tick.observation.stance.trunk.position[2] for tick in bench.ticks) < 0.55


def test_what_the_arm_reaches_alone_leaves_the_torso_still():
    bench = Body()
    bench.succeed(go((0.3, -0.2, 0.95)))
    assert np.ptp([tick.command.joints["torso"].position for tick in bench.ticks], axis=0).max() == 0


def test_a_point_that_it_could_reach_only_by_toppling_is_refused_before_motion():
    bench = Body()
    error = bench.submit(graph(go((1.0, -0.1, 0.8))))
    assert error.code == "PLANNING.OUT_OF_REACH"
    assert "balance" in error.message


@pytest.mark.parametrize("robot", ["g1", "spot", "t1"])
def test_it_crouches_and_stands_up_again(robot):
    bench = Body(robot=robot)
    height_m = bench.data.xpos[bench.session.assembly.base.body, 2]
    (result,) = bench.succeed(configure("crouched"))
    assert "posture(crouched)" in [each.claim for each in result.evidence if each.truth == "true"]
    lower_m = bench.data.xpos[bench.session.assembly.base.body, 2] - height_m
    assert lower_m == pytest.approx(posture(robot, "crouched")[1], abs=0.003)
    bench.succeed(configure("upright"))
    assert bench.data.xpos[bench.session.assembly.base.body, 2] == pytest.approx(height_m, abs=0.003)


def test_a_fixed_arm_on_a_waist_turns_that_to_do_its_work(tmp_path):
    described = YAML(typ="safe").load(load_robot("panda").document.file.read_text())
    body = described["simulation"]
    waist = body["control_parts"]["arm"].pop(0)
    body["arms"]["arm"] |= {key: each[1:] for key, each in body["arms"]["arm"].items() if isinstance(each, list)}
    body["torso"] = {"joints": {waist: {"range": [-2, 2], "max_speed": 1, "max_acceleration": 3}}, "max_joint_jerk": 50}
    (tmp_path / "robot.yaml").write_text(json.dumps(described))
    plate = box("plate", (-0.15, 0.65, 0.005), (0.06, 0.06, 0.005))
    bench = Bench(box("cube", (0.45, -0.3, 0.02), mass=0.1), plate, robot=tmp_path / "robot.yaml")
    bench.succeed(*pick(), *place())
    assert np.ptp([tick.observation.joints["torso"].position for tick in bench.ticks]) > 1


def test_a_body_region_limits_what_moves():
    bench = Body()
    bench.succeed(configure("crouched"))
    bench.succeed(configure("stowed", body_region="left"))
    assert torso(bench) == pytest.approx(posture("g1", "crouched"), abs=0.003)
    arms = {part: bench.ticks[-1].command.joints[part].position for part in ("left_arm", "right_arm")}
    bench.succeed(configure("ready", body_region="torso"))
    assert np.abs(torso(bench)).max() < 0.003
    assert all(np.allclose(bench.ticks[-1].command.joints[part].position, before) for part, before in arms.items())
    assert bench.submit(graph(configure("crouched", body_region="left"))).code == "UNSUPPORTED.PARAMETER"


@pytest.mark.parametrize("hands", [[LEFT], [LEFT, RIGHT]])
def test_it_crouches_under_hands_that_are_to_stay(hands):
    bench = Body()
    bench.succeed(go((0.3, 0.25, 0.7), LEFT), go((0.3, -0.25, 0.7)))
    bench.tools = {side: [] for side in bench.tools}
    (result,) = bench.succeed(configure("crouched", maintain=[staying(bench, hand) for hand in hands]))
    assert "posture(crouched)" in [each.claim for each in result.evidence if each.truth == "true"]
    assert torso(bench) == pytest.approx(posture("g1", "crouched"), abs=0.003)
    for side, track in bench.tools.items():
        assert (np.ptp(track, axis=0).max() < 0.003) == (side in [hand["id"] for hand in hands])


def test_a_hand_that_cannot_stay_where_it_is_conflicts_with_crouching():
    bench = Body()
    bench.succeed(go((0.2, -0.2, 1.45)))
    error = bench.submit(graph(configure("crouched", maintain=[staying(bench, RIGHT)])))
    assert error.code == "PLANNING.CONTRADICTION"


def test_one_arm_does_not_bend_the_torso_under_another_that_is_to_stay():
    bench = Body()
    bench.tick(2)
    error = bench.submit(graph(go((0.6, -0.1, 0.85), maintain=[staying(bench, LEFT)])))
    assert "torso held still" in error.message


def test_two_arms_at_once_take_turns_with_the_torso():
    bench = Body()
    goals = {"left": (0.55, 0.15, 0.9), "right": (0.55, -0.15, 0.9)}
    results = bench.succeed(go(goals["left"], LEFT), go(goals["right"]), edges=[])
    for result, (side, goal) in zip(results, goals.items(), strict=True):
        ended = next(at for at, tick in enumerate(bench.ticks) if tick.observation.time_s >= result.ended_s)
        assert np.linalg.norm(bench.tools[side][ended] - goal) < 0.005


@pytest.mark.parametrize(("mode", "within_m"), [("controlled", 0.25), ("protective", 0.1), ("emergency", 0.05)])
def test_a_stop_in_the_middle_of_a_bend_ends_standing_still(mode, within_m):
    bench = Body()
    bench.start(go((0.35, -0.25, 0.15)))
    bench.until(lambda: bench.ticks and torso(bench)[1] < -0.01)
    assert bench.run(node("HALT", {"stop_mode": mode}))[0].state == "SUCCEEDED"
    bench.tick(25)
    assert -within_m < torso(bench)[1] < -0.01
    assert np.ptp(bench.tools["right"][-10:], axis=0).max() < 0.001
    assert not any(tick.observation.stance.stepping for tick in bench.ticks)


def test_a_knee_that_meets_something_unseen_stops_the_crouch():
    bench = Body(prop("crate", (1, 0.1, 0.25), (0.05, 0.05, 0.25)))
    (crouching,) = bench.start(configure("crouched"))
    bench.tick(5)
    bench.data.mocap_pos[0, 0] = 0.21
    world = bench.executor._manager.world
    world.moved_since = lambda time_s: []  # or it would be seen to come, and no contact made
    bench.finish()
    assert bench.error(crouching).code == "SAFETY.COLLISION"
    assert bench.error(crouching).details["pair"][1] == "crate"


def test_a_halt_goes_on_into_its_posture_and_can_itself_be_halted():
    bench = Body()
    bench.start(go((0.6, -0.2, 0.9)))
    bench.tick(40)
    (result,) = bench.succeed(node("HALT", {"posture": "crouched"}))
    assert (result.opcode, result.outputs["posture"]) == ("HALT", "crouched")
    assert torso(bench) == pytest.approx(posture("g1", "crouched"), abs=0.003)
    (rising,) = bench.start(node("HALT", {"posture": "upright"}))
    bench.until(lambda: torso(bench)[1] > -0.24)
    bench.succeed(node("HALT", {}))
    assert bench.error(rising).code == "CANCELLED.HALTED"
    assert torso(bench)[1] < -0.05
    refusal = bench.submit(graph(node("HALT", {"posture": "upright", "stop_mode": "emergency"})))
    assert refusal.code == "UNSUPPORTED.PARAMETER"


def test_a_halt_that_unloads_ends_the_force_that_one_which_holds_keeps():
    bench = Bench(BUTTON.replace('"900"', '"3000"'))
    press = exert("button", "press", joint("button", "plunger", "mm", minimum=7), force_n=40)
    world = bench.executor._manager.world

    def force_n():
        return np.linalg.norm(world.wrench("primary_manipulator")[0])

    bench.start(*by_touch(press))
    bench.until(lambda: bench.ticks and force_n() > 12)
    bench.succeed(node("HALT", {}))
    assert force_n() > 8
    (result,) = bench.succeed(node("HALT", {"posture": "unload"}))
    bench.tick(10)
    assert force_n() < 2
    assert "unloaded" in [each.claim for each in result.evidence]


def test_the_supervisor_stops_a_torso_that_jumps_and_a_base_that_moves_while_it_is_bent():
    bench = Body()
    supervisor = bench.session.supervisor
    supervisor.apply(Command({"torso": JointCommand(np.array([0, -0.1, 0, 0, 0, 0]), np.zeros(6))}))
    assert "'trunk_up' was told to move" in supervisor.fault.message
    bench.tick(20)
    bench.succeed(configure("crouched"))
    supervisor.apply(Command(controllers={"base": {"forward_m_s": 0.1, "left_m_s": 0.0, "turn_rad_s": 0.0}}))
    assert "upright" in supervisor.fault.message


@pytest.mark.slow
def test_a_humanoid_takes_a_cube_from_the_floor_and_puts_it_on_a_table():
    table = box("table", (0.5, 0.4, 0.68), (0.3, 0.2, 0.02))
    bench = Body(box("cube", (0.33, -0.24, 0.02), mass=0.06), table)
    bench.succeed(configure("stowed"), *pick(), configure("stowed"), *place("table"))
    assert bench.position("cube")[2] == pytest.approx(0.72, abs=0.003)
    assert not any(tick.observation.stance.stepping for tick in bench.ticks)
