"""A deployment's policy and scene binding, as they take effect in physics."""

import numpy as np
import pytest

import eisa
from eisa.isa.errors import Failure
from eisa.trace import read_trace
from tests.deployment.folders import ENV, INTEGRATION, MONITORED, ONCE, POLICY, VERIFIED, deployed, edit

pytestmark = pytest.mark.slow

PUZZLE = """
<mujoco><worldbody><body name="lower"><freejoint/><geom type="box" size=".025 .025 .017" mass=".06"/>
  <body name="top" pos="0 0 .0255"><joint name="top_turn" axis="0 0 1" frictionloss=".05"/>
    <geom type="box" size=".025 .025 .008" mass=".03"/></body>
</body></worldbody></mujoco>
"""
SAFE = (POLICY, "preset_id: trajectory", "preset_id: safe")
MOVING = (INTEGRATION, "dynamics: dynamic", "collision_role: dynamic")


def tracking(**fields):
    return POLICY, "{kind: timed}", str(fields)


def following(moving=1.0, final=1.0, **more):
    return tracking(kind="joint_position", in_flight_max_abs_error=moving, terminal_max_abs_error=final, **more)


def test_an_acceleration_limit_holds_in_the_run(tmp_path):
    def peak_m_s2(*edits):
        result = eisa.run(deployed(tmp_path, ONCE, *edits), out=tmp_path / "run", overwrite=True)
        carry = next(each for each in result.instructions if each.node_id == "call1.carry")
        seen = (tick.observation for tick in read_trace(tmp_path / "run/trace.mcap").ticks)
        path = [each.poses["cube"].position for each in seen if carry.started_s <= each.time_s <= carry.ended_s]
        assert result.status == "projected"
        return np.linalg.norm(np.diff(path[::3], 2, axis=0), axis=1).max() / 0.06**2

    assert peak_m_s2((POLICY, "sample_count: 40", "acceleration_limit: 0.5")) <= 0.5 < peak_m_s2()


def test_timed_tracking_waits_after_each_motion(tmp_path):
    brisk, patient = (eisa.run(deployed(tmp_path, ONCE, tracking(kind="timed", settle_duration=s))) for s in (0, 0.5))
    assert 6 * 0.5 <= patient.sim_time_s - brisk.sim_time_s < 7 * 0.5  # it also stops where the brisk one blends


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        (following(0.05, 0.01, consecutive_acceptances=3), None),
        (following(moving=1e-5, grace_period=100), None),
        (following(moving=1e-5, consecutive_violations=1000), None),
        (following(moving=1e-5), "from its command on the way, over 1e-05"),
        (following(final=1e-12, terminal_settle_timeout=0.1), "0.1 s after the motion, over 1e-12"),
    ],
)
def test_joint_tracking_fails_a_motion_that_strays(tmp_path, bounds, words):
    result = eisa.run(deployed(tmp_path, ONCE, VERIFIED, MONITORED, bounds))
    if words:
        assert (result.status, result.error.code) == ("failed", "EXECUTION.TRACKING") and words in result.error.message
    else:
        assert result.status == "succeeded"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (
            [(POLICY, "runner: {", "runner: {safe_stop_timeout: 0.1, ")],
            r":9: .*0\.1 s, but ur5e may take 0\.\d+ s to stop",
        ),
        ([(POLICY, "runner: {", "runner: {command_timeout: 0.001, ")], r"may take 0\.02 s to answer a command"),
        ([(POLICY, "", "required_planner: curobo")], ":10: .*requires the planner 'curobo'"),
        ([SAFE, MOVING], r":5: .*motion\.strategy: .*must be motion_gen, not ik_interp"),
    ],
)
def test_a_policy_that_the_executor_cannot_meet_is_refused_at_its_line(tmp_path, edits, cause):
    with pytest.raises(Failure, match=cause):
        eisa.check(deployed(tmp_path, *edits))


def test_a_policy_that_it_can_meet_is_accepted(tmp_path):
    runner = (POLICY, "runner: {", "runner: {safe_stop_timeout: 1, command_timeout: 1, ")
    planner = (POLICY, "", "planner: {type: toppra}\nrequired_planner: toppra")
    checked = eisa.check(deployed(tmp_path, SAFE, MOVING, runner, planner, (POLICY, "ik_interp", "motion_gen")))
    assert {"planner", "required_planner"} < set(checked.unused) and "motion.strategy" not in checked.unused


@pytest.fixture
def puzzle(tmp_path):
    cube = (ENV, "shape: {shape_type: Cube, size: [0.05, 0.05, 0.05]}", "fpath: puzzle.xml, init_qpos: [0]")
    task = deployed(
        tmp_path,
        *(ONCE, VERIFIED, MONITORED, cube, (ENV, "rigid_object", "articulation"), (ENV, "0.025]", "0.017]")),
        (INTEGRATION, "rigid_objects", "rigidized_articulations"),
        (INTEGRATION, "dynamics: dynamic", "locked_qpos: {top_turn: 0}"),
        (INTEGRATION, "antipodal_grasp", "antipodal_grasp, grasp_link: lower"),
    )
    task.with_name("puzzle.xml").write_text(PUZZLE)
    return task


def test_a_rigidized_articulation_is_moved_as_one_only_while_it_is_locked(tmp_path, puzzle):
    result = eisa.run(puzzle)
    assert result.status == "succeeded"
    assert result.objects["cube"].position_m[:2] == pytest.approx((-0.4, 0.48), abs=0.02)
    edit(tmp_path, ENV, "init_qpos: [0]", "init_qpos: [0.3]")
    result = eisa.run(puzzle)
    assert result.error.code == "PRECONDITION.UNSATISFIED" and "top_turn" in result.error.message


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        ("top_turn", "top_trun", eisa.InputError, "did you mean 'top_turn'"),
        ("{top_turn: 0}", "{}", eisa.InputError, "has the joint 'top_turn'; list it under"),
        ("link: lower", "link: lowre", eisa.InputError, "did you mean 'lower'"),
        ("link: lower", "link: top", Failure, "'top' is on a joint"),
    ],
)
def test_a_rigidized_articulation_is_checked_against_the_scene(tmp_path, puzzle, old, new, error, cause):
    edit(tmp_path, INTEGRATION, old, new)
    with pytest.raises(error, match=cause):
        eisa.check(puzzle)
