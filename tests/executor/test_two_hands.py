"""Two hands on one object: the choice of both, the closed chain, the squeeze, the stops and the refusals."""

import numpy as np
import pytest

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.two_hands import faults_of_carry
from eisa.isa.errors import Code
from eisa.isa.events import EventKind, State
from eisa.planning.scene import PlanningScene
from eisa.planning.stages.pair_pick import ChoosePairGrasp
from tests.executor.rig import DOWN, Bench, box, carry, check, graph, node, pick, place, pose, q, scene_file, wait

pytestmark = pytest.mark.slow

DESK = box("desk", (0.17, 0, 0.04), (0.13, 0.2, 0.04))
STAND = box("stand", (-0.16, 0, 0.03), (0.12, 0.2, 0.03))
BOTH = {"role": "end_effector", "id": "both_hands"}


def carton(mass=0.6):
    return box("carton", (-0.16, 0, 0.135), (0.08, 0.11, 0.075), mass)


def tray(mass):
    """An open box, whose rims the jaws can take."""
    walls = [(0, 0, 0.003, 0.07, 0.15, 0.003)]
    walls += [(0, side * 0.146, 0.04, 0.07, 0.004, 0.04) for side in (-1, 1)]
    walls += [(side * 0.066, 0, 0.04, 0.004, 0.15, 0.04) for side in (-1, 1)]
    geoms = (f'<geom type="box" pos="{x} {y} {z}" size="{a} {b} {c}" mass="{mass / 5}"/>' for x, y, z, a, b, c in walls)
    return f'<body name="tray" pos="-0.16 0 0.06"><freejoint/>{"".join(geoms)}</body>'


def lifted(robot="aloha"):
    bench = Bench(STAND, DESK, carton(), robot=robot)
    assert all(result.state == State.SUCCEEDED for result in bench.run(*pick("carton")))
    return bench


def is_held(bench):
    """By both hands and clear of all else, as the simulator has it."""
    model = bench.session.assembly.model
    pairs = [[model.body(body).name for body in model.geom_bodyid[geoms]] for geoms in bench.data.contact.geom]
    touching = {name for pair in pairs if "carton" in pair for name in pair} - {"carton"}
    hands = [limb.hand for limb in bench.session.assembly.limbs.values()]
    return all(touching & hand for hand in hands) and touching <= hands[0] | hands[1]


def squeezes_n(ticks):
    """Along y, from the wrists."""
    forces = np.array(
        [[tick.observation.wrenches[arm].force_n[1] for arm in ("left_arm", "right_arm")] for tick in ticks]
    )
    return (forces[:, 0] - forces[:, 1]) / 2


@pytest.mark.parametrize("robot", ["aloha", "dual_ur5e"])
def test_what_is_too_wide_for_one_hand_is_pressed_between_both_with_the_chain_closed(robot):
    bench = Bench(STAND, DESK, carton(), robot=robot)
    results = bench.run(*pick("carton"), carry((0.1, 0, 0.3), "carton"))
    assert [(each.state, each.resources) for each in results] == [(State.SUCCEEDED, ("both_hands",))] * 4
    assert "too wide" in bench.kinds(EventKind.RESOURCE_BOUND)[0].details["reason"]
    outputs = results[1].outputs
    assert (outputs["grasp_intent"], outputs["hold"]) == ("support", "press")
    assert is_held(bench) and bench.executor.snapshot().held == {"both_hands": "carton"}

    ticks = [tick for tick in bench.ticks if tick.observation.time_s > results[2].ended_s]
    assert squeezes_n(ticks) == pytest.approx(outputs["force_n"], rel=0.2)
    assert 0 < results[3].margins["squeeze between the hands"] < 1
    arms = PlanningScene(bench.session.assembly).arms
    tools = [[arms[side].tool(tick.command.joints[f"{side}_arm"].position) for side in arms] for tick in ticks]
    first, *others = (left.inverse() @ right for left, right in tools)
    assert max(map(first.distance_to, others)) < 0.002 and max(map(first.angle_to, others)) < 0.01


def test_what_is_too_heavy_for_one_hand_is_taken_by_two_rims_and_set_down():
    bench = Bench(STAND, DESK, tray(1.1), robot="aloha")
    results = bench.run(*pick("tray"), *place("desk", "tray")[:2])
    assert [each.state for each in results] == [State.SUCCEEDED] * 5
    assert results[1].outputs["hold"] == "two grasps" and abs(results[1].outputs["squeeze_n"]) < 2
    x, _, z = bench.data.body("tray").xpos
    assert x > 0.1 and z == pytest.approx(0.08, abs=0.002)


@pytest.mark.parametrize(("from_y", "to_y", "mass"), [(-0.1, 0.1, 1.0), (0.1, -0.1, 1.0), (-0.05, 0.12, 0.9)])
def test_a_small_heavy_load_is_carried_clear_of_the_wrists_singularities(tmp_path, from_y, to_y, mass):
    """Midway between the shoulders, the first hold that fits has a wrist go straight as the load rises."""
    cube = box("cube", (0, from_y, 0.025), (0.025,) * 3, mass)
    scene = scene_file(tmp_path, cube, box("plate", (0, to_y, 0.005), (0.06, 0.06, 0.005)))
    result = eisa.do("put the cube on the plate", scene=scene, robot="aloha", out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded" and not result.recoveries
    record = Record(tmp_path / "run")
    assert not Claims(on=[("cube", "plate")], together=["cube"]).faults(record)
    wrists = [each for each in range(record.model.njnt) if record.model.joint(each).name.endswith("wrist_angle")]
    heights_m = record.track[:, record.model.jnt_qposadr[record.model.body("cube").jntadr[0]] + 2]
    assert np.abs(record.track[heights_m > 0.04][:, record.model.jnt_qposadr[wrists]]).min() > 0.1


def test_hands_that_would_meet_at_their_standoffs_are_not_lined_up(monkeypatch):
    approach = ChoosePairGrasp._approach

    def crowded(stage, pair, side, target):
        """As if each hand had backed away to the same place."""
        hand = pair.hands[side]
        middle = hand.tool.shifted((0, 0, 0.25) - hand.tool.position)
        standoff, miss_m = hand.arm.solve(middle, hand.joints)
        assert miss_m < 0.001
        return approach(stage, pair, side, target)._replace(standoff=standoff)

    monkeypatch.setattr(ChoosePairGrasp, "_approach", crowded)
    monkeypatch.setattr(ChoosePairGrasp, "patience", 100)
    error = Bench(STAND, carton(), robot="aloha").submit(graph(*pick("carton")))
    assert error.code == Code.GOAL_IN_COLLISION and "with both hands lined up" in error.message
    assert {name.split("/")[2] for name in error.details["pair"]} == {"left", "right"}


def test_what_one_hand_can_take_is_left_to_one_unless_the_intent_is_support():
    light = box("bar", (-0.16, 0, 0.085), (0.015, 0.14, 0.025), 0.2)
    reach, grasp, lift = pick("bar")
    assert Bench(STAND, light, robot="aloha").run(reach, grasp)[1].resources in (("left",), ("right",))
    grasp["parameters"]["grasp_intent"] = "support"
    results = Bench(STAND, light, robot="aloha").run(reach, grasp, lift)
    assert [(each.state, each.resources) for each in results] == [(State.SUCCEEDED, ("both_hands",))] * 3


def silence(bench, _):
    for _ in range(60):
        bench.session.supervisor.apply(None)


STOPS = {
    "cancel": lambda bench, running: bench.executor.cancel(running),
    "pause": lambda bench, running: bench.executor.pause(running),
    "halt": lambda bench, _: bench.start(node("HALT", {"scope": "resources", "resources": ["left"]})),
    "emergency": lambda bench, _: bench.session.supervisor.emergency_stop("a test"),
    "silence": silence,
}


@pytest.mark.parametrize("stop", STOPS)
def test_every_stop_stops_both_arms_with_the_load_still_squeezed(stop):
    bench = lifted()
    held_n = squeezes_n(bench.ticks[-1:])[0]
    (running,) = bench.start(carry((0.17, 0.05, 0.3), "carton"))
    bench.until(lambda: bench.data.body("carton").xpos[0] > -0.08)
    STOPS[stop](bench, running)
    bench.tick(100)
    assert bench.state(running) in (State.CANCELLED, State.PAUSED, State.FAILED)
    assert bench.data.body("carton").xpos[0] < 0.05 and np.abs(bench.data.qvel).max() < 0.01
    assert is_held(bench) and squeezes_n(bench.ticks[-1:])[0] == pytest.approx(held_n, rel=0.25)


def test_no_arm_moves_or_lets_go_alone_and_both_go_to_a_configuration():
    bench = lifted()
    left = {"role": "end_effector", "id": "left"}
    away = node("REACH", {"resource": left, "goal": {"type": "pose", "pose": pose((0, 0.25, 0.3), DOWN)}})
    for alone in (away, node("CONFIGURE", {"configuration": "ready", "body_region": "left"})):
        assert "cannot move alone" in bench.submit(graph(alone)).message
    on_desk = {"type": "relation", "subject": "carton", "relation": "supported_by", "object": "desk"}
    (result,) = bench.run(node("RELEASE", {"object": "carton", "support_required": on_desk}))
    assert result.error.code == Code.NO_SUPPORT
    (result,) = bench.run(node("HALT", {"posture": "unload"}))
    assert "hold still" in result.error.message
    results = bench.run(node("CONFIGURE", {"configuration": "ready"}), wait(0.5))
    assert (results[0].state, results[0].resources) == (State.SUCCEEDED, ("both_hands",))
    assert is_held(bench) and bench.data.body("carton").xpos[0] > -0.1


def test_what_is_said_of_both_hands_must_be_true_of_each():
    tools = Bench(STAND, robot="aloha").executor.snapshot().tool_poses
    x, y, z = tools["left"].position_m
    bench = Bench(STAND, box("post", (x + 0.12, y, z), (0.01,) * 3), robot="aloha")
    near = {"type": "relation", "relation": "near", "object": "post", "distance": q(0.11, "m")}
    assert bench.holds({**near, "subject": {**BOTH, "id": "left"}})
    assert not bench.holds({**near, "subject": BOTH})
    bench = lifted()
    assert bench.holds({"type": "contact", "subject": BOTH, "object": "carton", "state": "stable"})
    wrapped = {"type": "grasped", "resource": BOTH, "object": "carton", "intent": "power"}
    assert bench.run(check(wrapped, 0, "carton"))[0].evidence[-1].truth == "false"


def test_a_halt_of_a_grasp_unloads_both_hands():
    bench = Bench(STAND, carton(), robot="aloha")
    _, grasping = bench.start(*pick("carton")[:2])
    bench.until(lambda: bench.ticks and abs(squeezes_n(bench.ticks[-1:])[0]) > 3)
    (result,) = bench.succeed(node("HALT", {"scope": "instruction", "target": str(grasping), "posture": "unload"}))
    assert [each.claim for each in result.evidence].count("unloaded") == 2


def test_a_load_that_slides_out_fails_the_carry_and_the_hands_do_not_close_in():
    bench = lifted("dual_ur5e")
    (running,) = bench.start(carry((-0.16, 0, 0.4), "carton"))
    bench.tick(10)
    model = bench.session.simulator._model
    model.geom_friction[model.body("carton").geomadr[0], 0] = 0.02
    bench.finish()
    bench.tick(50)
    snapshot = bench.executor.snapshot()
    assert bench.error(running).code == Code.SLIP and not snapshot.held
    assert snapshot.tool_poses["left"].position_m[1] - snapshot.tool_poses["right"].position_m[1] > 0.2


@pytest.mark.parametrize(
    ("robot", "mass", "more", "code", "words"),
    [
        ("aloha", 1.8, {}, Code.TOO_HEAVY, "weighs 1.8 kg; both arms together may carry 1.5 kg"),
        ("aloha", 0.6, {"handling": {"max_contact_force": q(5, "N")}}, Code.TOO_HEAVY, "its limits allow 3.7 N"),
        ("aloha", 0.6, {"grasp_intent": "pinch"}, Code.TOO_WIDE, "the jaws take"),
        ("aloha", 0.6, {"grasp_intent": "support", "resource": {**BOTH, "id": "left"}}, Code.RESOURCE, "both hands"),
        ("panda", 0.6, {"grasp_intent": "support"}, Code.PARAMETER, "'support'"),
    ],
)
def test_what_two_hands_cannot_do_is_refused_before_motion(robot, mass, more, code, words):
    reach, grasp, lift = pick("carton")
    grasp["parameters"] |= more
    error = Bench(STAND, carton(mass), robot=robot).submit(graph(reach, grasp, lift))
    assert error.code == code and words in error.message


def test_one_arm_is_refused_the_box_with_its_width_and_the_bound():
    error = eisa.run("carry_box", robot="panda").error
    assert error.code == Code.TOO_WIDE and error.details["width_m"] > 0.12 > error.details["max_width_m"]


def test_a_sentence_gets_both_hands_and_the_oracle_sees_a_hand_that_leaves(tmp_path):
    scene = scene_file(tmp_path, STAND, DESK, carton())
    result = eisa.do("put the carton on the desk", scene=scene, robot="aloha", out=tmp_path / "run", save_physics=True)
    record = Record(tmp_path / "run")
    assert result.status == "succeeded" and not Claims(on=[("carton", "desk")], together=["carton"]).faults(record)
    assert list(faults_of_carry(record, "desk", required=True)) == ["desk was not lifted with both hands"]

    left = np.array(["/left/" in record.model.body(body).name for body in record.model.geom_bodyid])
    late = int(
        record.track[:, record.model.jnt_qposadr[record.model.body("carton").jntadr[0]] + 2].argmax()
    )  # the carton is at its highest
    record.contact_track[late : late + 200] += len(record.contact_sets)
    record.contact_sets += [pairs[~left[pairs].any(axis=1)] for pairs in record.contact_sets]
    assert list(faults_of_carry(record, "carton", required=True)) == ["one hand let go of carton in the air"]


def test_a_program_may_name_both_hands_and_then_use_one(tmp_path):
    cube = box("cube", (0.22, 0.3, 0.015), (0.015,) * 3, 0.05)
    calls = [
        {"kind": "pick", "object": "carton", "resources": {"primary": "both_hands"}},
        {"kind": "place", "object": "carton", "on": "desk"},
        {"kind": "pick", "object": "cube"},
    ]
    items = [{"kind": "invoke", "call": call} for call in calls]
    program = {"program_id": "both", "program": {"kind": "sequence", "items": items}}
    run = tmp_path / "run"
    result = eisa.run(
        program, scene=scene_file(tmp_path, STAND, DESK, carton(), cube), robot="aloha", out=run, save_physics=True
    )
    assert result.status == "succeeded" and Claims.of(program).together == ["carton"]
    assert not Claims.of(program).faults(run)
