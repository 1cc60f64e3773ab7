"""The grasp's forces: by the formulas, and then against the simulator."""

import math
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from benchmarks.grip_physics import creep, drop, slip
from eisa.retarget import Hold
from tests.executor.rig import ARM, ROBOTS, Bench, box, carry, graph, node, pick, q
from tests.retarget.given import GRASP, PANDA, actions, exert, holding, refusal
from tests.robots.light_grip import light_grip

CARRY, DOWNWARD, G = carry((0.5, 0, 0.2)), (0, 0, -1), 9.81


def envelope(*arguments):
    return actions(*arguments)[0].safety_envelope


def test_gf1c_the_holding_force_follows_mass_friction_closure_and_geometry():
    cube = Hold("cube", 0.5, 0.5, 0, 0, 0.04)
    assert cube.needed_n() == pytest.approx(0.5 * G / (2 * 0.5))
    assert replace(cube, friction=0.25).needed_n() == replace(cube, mass_kg=1).needed_n() == 2 * cube.needed_n()
    assert replace(cube, lever_m=0.01, level_lever_m=0.01).needed_n() > 2 * cube.needed_n()
    assert replace(cube, friction=0.01, form=1, shear=0).needed_n() == pytest.approx(0.5 * G / 2)
    assert envelope(GRASP, holding("close", mass_kg=1.5)).grip_n == pytest.approx(2 * 1.5 * (G + 6) / (2 * 0.5))


def test_gf2c_a_carry_is_held_to_the_acceleration_that_its_grip_bears():
    assert envelope(CARRY, holding(force_n=12)).motion_bounds.a_max == pytest.approx(2 * 0.5 * 12 / 2 / 0.5 - G)
    assert envelope(CARRY, holding(force_n=70)).motion_bounds.a_max == 6


def test_gf3c_force_torque_and_reversal_stay_within_what_the_grasp_bears():
    weak = {"along": DOWNWARD, "force_n": 10, "ceiling_n": 20}
    (pushing,) = actions(exert("push", max_force=60), holding("drive", **weak))
    assert 10 < pushing.force_budget < 2 * 0.5 * pushing.safety_envelope.grip_n <= 20
    turning = envelope(exert("twist", max_torque=2), holding("turn", **weak, jointed=True))
    assert 0.2 < turning.force_profile.max_torque_nm < 0.5 * 20 * 0.04
    winged = envelope(exert("twist", max_torque=2), holding("turn", **weak, jointed=True, winged=True))
    assert 0.5 * 20 * 0.04 < winged.force_profile.max_torque_nm < 20 * (0.5 * 0.04 + 0.022)  # the pads' edges bear too
    wipe = exert("wipe", min_force=8, max_force=12)
    smooth, rough = (envelope(wipe, holding("bear", DOWNWARD, rubbing, force_n=8)).grip_n for rubbing in (0, 1))
    assert rough > smooth and 2 * 0.5 * rough > math.hypot(10, 10)
    assert refusal(wipe, holding("bear", rubbing=1, **weak, reach_m=0.05)).code == "PLANNING.TOO_WEAK"


def test_gf4c_a_screw_loads_the_tools_grasp_and_couples_turn_to_advance():
    screw = exert("twist", pitch_m=0.004, min_force=4, max_force=8, max_torque=0.5)
    thick, thin = (envelope(screw, holding("screw", DOWNWARD, force_n=8, width_m=width)) for width in (0.04, 0.025))
    assert thick.force_profile.advance_per_turn_m == 0.004
    assert 0.5 / (0.5 * 0.04) < thick.grip_n < thin.grip_n


def test_wiping_has_force_along_the_normal_and_position_along_the_surface():
    normal = (0, 0.6, -0.8)
    split = envelope(exert("wipe", min_force=4, max_force=6), holding("bear", normal, force_n=8)).compliance
    axes = np.array([*split.force_axes, *split.position_axes])
    assert np.allclose(split.force_axes, [normal])
    assert np.allclose(axes @ axes.T, np.eye(3))
    assert envelope(CARRY, holding(force_n=20)).compliance is None


def test_a_load_that_needs_more_than_the_strongest_grip_is_refused_not_gripped_harder():
    error = refusal(GRASP, holding("close", mass_kg=2.2, friction=0.3))
    assert (error.code, error.details["max_force_n"]) == ("PLANNING.TOO_HEAVY", 70)
    assert error.details["needed_n"] > 2 * 2.2 * G / (2 * 0.3)


def test_an_overload_is_refused_not_given_no_acceleration():
    error = refusal(CARRY, holding(force_n=8, mass_kg=1))
    assert (error.code, error.details["max_force_n"]) == ("PLANNING.TOO_HEAVY", 8)


def test_a_budget_clamped_below_the_effort_that_ends_the_job_is_refused():
    limited = exert("press", {"wrench_limits": [{"max_force": q(6, "N")}]}, min_force=12, max_force=20)
    error = refusal(limited, replace(holding("drive", DOWNWARD), hold=None))
    assert (error.code, error.details["needed"], error.details["budget"]) == ("PLANNING.TOO_WEAK", 12, 6)


def test_active_compliance_is_not_asked_of_an_arm_that_declares_only_passive():
    own = PANDA.manipulators[ARM]
    passive = replace(own, arm=own.arm.model_copy(update={"compliance": "passive"}))
    robot = PANDA.descriptor.model_copy(update={"manipulators": {ARM: passive}})
    error = refusal(exert("wipe"), holding("bear", DOWNWARD, force_n=8), robot)
    assert error.code == "UNSUPPORTED.FEATURE"
    assert "declares only passive" in error.message


@pytest.mark.parametrize(("interaction", "phase"), [("pull", "drive"), ("push", "drive"), ("wipe", "bear")])
def test_pull_push_and_scrub_each_have_a_reaction_limit(interaction, phase):
    slippery = holding(phase, DOWNWARD, 0.5, force_n=70, friction=0.1)
    assert refusal(exert(interaction, min_force=20, max_force=30), slippery).code == "PLANNING.TOO_WEAK"


def test_a_ceiling_that_the_gripper_or_the_grip_already_made_would_break_is_refused():
    gentle = {"handling": {"max_contact_force": q(15, "N")}}
    assert refusal(node("CARRY", CARRY["parameters"] | gentle), holding(force_n=30)).code == "UNSUPPORTED.PARAMETER"
    grasp = node("GRASP", {"object": "cube", "handling": {"max_contact_force": q(9, "N")}})
    assert "overshoot" in Bench(robot="ur5e").submit(graph(pick()[0], grasp)).message


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("mass_kg", "ceiling_n"), [(0.25, 12), (0.8, 36)])
def test_a_fragile_objects_ceiling_holds_at_every_physics_step(robot, mass_kg, ceiling_n, tmp_path):
    robot = light_grip(robot, tmp_path) if ceiling_n < 35 else robot
    bench = Bench(box("cube", (0.4, -0.3, 0.02), mass=mass_kg, more='friction="0.5"'), robot=robot)
    model, presses = bench.session.assembly.model, []
    site, cube = bench.session.assembly.limbs[ARM].site, model.body("cube").geomadr[0]

    def feel(data):
        force, sides = np.zeros(6), np.zeros(2)
        for index in np.flatnonzero((data.contact.geom == cube).any(axis=1)):
            mujoco.mj_contactForce(model, data, index, force)
            push = force[0] * data.contact.frame[index, :3] @ data.site_xmat[site, 1::3]
            sides[int((push > 0) == (data.contact.geom[index, 1] == cube))] += abs(push)
        presses.append(sides.max())

    bench.session.simulator._scenario = feel
    reach, grasp, lift = pick()
    grasp["parameters"]["handling"] = {"max_contact_force": q(ceiling_n, "N")}
    bench.succeed(reach, grasp, lift, carry((0.4, 0.3, 0.3)))
    assert 0.5 * ceiling_n < max(presses) <= ceiling_n


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("force_n", "friction", "acceleration"), [(30, 1.0, None), (70, 0.3, 1)])
def test_at_the_derived_grip_and_acceleration_it_moves_in_the_hand_no_more_than_a_feather_does(
    robot, force_n, friction, acceleration
):
    _, grip_n, a_max, moved_m, control_m = slip(robot, force_n, friction, acceleration)
    assert (grip_n, a_max) == pytest.approx((force_n, acceleration or 6), rel=0.1)
    assert abs(moved_m - control_m) < 0.0003


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("force_n", "friction"), [(30, 1.0), (70, 0.3)])
def test_at_half_the_grip_that_its_weight_needs_it_falls_and_carry_says_so(robot, force_n, friction):
    assert drop(robot, force_n, friction) == ("EXECUTION.SLIP", True)


def test_the_creep_in_a_swing_follows_the_speed_and_not_the_grip():
    half, full, firm = (creep("panda", force_n, speed) for force_n, speed in ((20, 0.4), (20, 0.8), (70, 0.8)))
    assert full == pytest.approx(2 * half, rel=0.15)
    assert full < 0.002
    assert firm == pytest.approx(full, rel=0.02)
