"""The arm keeps moving from segment to segment and from instruction to instruction, unless something needs a rest."""

from concurrent.futures import Executor as Worker
from concurrent.futures import Future

import numpy as np
import pytest

from eisa.executor.blending import blended
from eisa.geometry.transform import UP
from eisa.planning.group import GroupState
from eisa.retarget import time_scale
from eisa.retarget.blending import BlendedTrajectory
from eisa.retarget.bounds import motion_bounds
from eisa.retarget.time_parameterization import SHARES
from tests.executor.rig import ARM, CUBE, PLATE, Bench, box, carry, check, node, pick, place, pose, q, reach, toward

HELD = {"type": "grasped", "object": "cube"}
LIFT = 2  # its place among the nodes
ONWARD = (0.5, 0.1, 0.15)


def lifting(*after, lift=None, **options):
    """A bench on which the cube is picked up and then more is done, run up to the start of the lift."""
    bench = Bench(**options)
    *take, plain = pick()
    ids = bench.start(*take, plain | {"preferences": {"travel": q(0.1, "m")}} | (lift or {}), *after)
    bench.until(lambda: bench.state(ids[LIFT]) == "RUNNING")
    return bench, ids


def speed_as_it_ends(bench, instruction_id):
    bench.until(lambda: bench.state(instruction_id).terminal)
    return bench.speeds(commanded=True)[-1]


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["panda", "ur5e"])
def test_a_pick_and_place_stops_only_for_the_jaws_and_keeps_the_share_of_each_limit(robot):
    bench = Bench(robot=robot)
    results = bench.succeed(*pick(), check(HELD), *place())
    moving = np.flatnonzero(bench.speeds(commanded=True) > 0.02)
    assert (np.diff(moving) > 1).sum() == 2
    assert [each.ended_s for each in results[:-1]] == [each.started_s for each in results[1:]]
    assert {evidence.truth for each in results for evidence in each.evidence} == {"true"}
    bounds = motion_bounds(None, bench.session.assembly.robot.descriptor)
    track = bench.track(commanded=True)
    for order, limit in enumerate((bounds.v_max, bounds.a_max, bounds.j_max), 1):
        used = np.linalg.norm(np.diff(track, order, axis=0), axis=1).max() / 0.02**order
        assert used < 1.07 * SHARES[order - 1, 0] * limit


def test_a_reach_that_ends_in_motion_is_verified_on_the_line_to_its_grasp():
    bench = Bench()
    near, _ = bench.start(*pick()[:2])
    assert speed_as_it_ends(bench, near) > 0.1
    offset = np.subtract(bench.position(ARM), bench.position("cube"))
    assert np.linalg.norm(offset[:2]) < 0.002 and 0.04 < offset[2] < 0.1
    (evidence,) = bench.executor.inspect(near).result.evidence
    assert evidence.truth == "true" and "0.005" in evidence.measurements[0].required


@pytest.mark.parametrize(
    ("lift", "between", "onward", "flies"),
    [
        ({}, [], {}, True),
        ({}, [check(HELD)], {}, True),
        ({"contract": {"policy": {"dwell": q(0, "s")}}}, [], {}, False),
        ({"contract": {"success": HELD}}, [], {}, False),
        ({}, [check(HELD | {"hold_for": q(1, "s")})], {}, False),
        ({}, [node("WAIT", {"duration": q(0.1, "s")})], {}, False),
        ({}, [], {"contract": {"preconditions": [HELD]}}, False),
        ({}, [], {"safety": {"kinematic_limits": {"max_speed": q(0.3, "m/s")}}}, False),
    ],
)
def test_an_instruction_ends_in_motion_unless_a_contract_needs_a_rest(lift, between, onward, flies):
    bench, ids = lifting(*between, carry(ONWARD, **onward), lift=lift)
    speed = speed_as_it_ends(bench, ids[LIFT])
    assert speed > 0.1 if flies else speed < 0.005
    bench.finish()
    assert bench.state(ids[-1]) == "SUCCEEDED"


def test_nothing_moves_on_past_a_check_that_fails():
    there = {"type": "pose_in", "subject": "cube", "pose": pose(ONWARD)}
    bench, ids = lifting(check(there), carry(ONWARD))
    start = np.array(bench.position(ARM))
    bench.finish()
    assert [bench.state(each) for each in ids[LIFT:]] == ["SUCCEEDED", "FAILED", "CANCELLED"]
    assert bench.position(ARM) == pytest.approx(start + 0.1 * UP, abs=0.002)


def test_a_motion_whose_successor_is_cancelled_ends_at_rest_at_its_own_goal():
    bench, ids = lifting(carry(ONWARD))
    start = np.array(bench.position(ARM))
    bench.tick(5)
    bench.executor.cancel(ids[-1])
    bench.finish()
    assert bench.state(ids[LIFT]) == "SUCCEEDED" and bench.speeds(commanded=True)[-1] < 0.005
    assert bench.position(ARM) == pytest.approx(start + 0.1 * UP, abs=0.002)


def test_a_stop_within_a_blend_is_as_smooth_as_any_and_a_pause_goes_on():
    bench, ids = lifting(carry(ONWARD))
    speed_as_it_ends(bench, ids[LIFT])
    bench.tick(3)
    bench.executor.pause(ids[-1])
    bench.until(lambda: bench.state(ids[-1]) == "PAUSED", most_s=0.6)
    bench.executor.resume(ids[-1])
    bench.finish()
    assert bench.state(ids[-1]) == "SUCCEEDED"
    bounds = motion_bounds(None, bench.session.assembly.robot.descriptor)
    assert np.linalg.norm(np.diff(bench.track(commanded=True), 2, axis=0), axis=1).max() / 0.02**2 < bounds.a_max


class Slow(Worker):
    """A worker whose each plan takes so many ticks."""

    def __init__(self, ticks):
        self.ticks = ticks

    def submit(self, work, *arguments):
        future = Future()
        future.set_result(work(*arguments))
        answers = iter([False] * self.ticks)
        future.done = lambda: next(answers, True)
        return future


@pytest.mark.parametrize(("ticks", "blends"), [(3, True), (40, False)])
def test_a_plan_that_comes_late_blends_less_or_starts_from_rest(ticks, blends):
    bench, ids = lifting(carry(ONWARD), worker=Slow(ticks))
    assert speed_as_it_ends(bench, ids[LIFT]) > 0.1
    bench.tick(20)
    assert (bench.speeds(commanded=True)[-20:].min() > 0.03) == blends
    bench.finish()
    assert bench.state(ids[-1]) == "SUCCEEDED"


def test_the_tail_of_a_lift_is_watched_while_the_next_motion_is_planned():
    bench, ids = lifting(carry(ONWARD), worker=Slow(40))
    speed_as_it_ends(bench, ids[LIFT])
    bench.shift("cube", (0, 0.3, 0))
    bench.until(lambda: bench.state(ids[-1]).terminal, most_s=0.79)
    assert bench.error(ids[-1]).code == "EXECUTION.SLIP"


def test_a_blend_is_shortened_until_it_is_clear_of_what_stands_inside_the_corner():
    def corner(*bodies):
        """Up by 0.3 m and then aside by as much."""
        bench = Bench(CUBE, PLATE, *bodies)
        bench.succeed(reach((0.4, 0.3, 0.06)))
        world = bench.executor._world
        low = GroupState(world.scene, world.state(), ARM)
        bounds = motion_bounds(None, bench.session.assembly.robot.descriptor)
        up = low.cartesian_path(low.tool.shifted(0.3 * UP))
        high = low.at(up[-1])
        aside = high.cartesian_path(high.tool.shifted(np.array([0.3, 0, 0])))
        arm = low.limb.manipulator.arm
        pace = (0.4, 0.1, 0.1)
        first, second = (time_scale(p, list(map(low.arm.tool, p)), arm, bounds, 0.02, pace) for p in (up, aside))
        return high, blended(high, first, second)

    _, wide = corner()
    high, tight = corner(box("post", (0.485, 0.3, 0.165), (0.03, 0.05, 0.165)))
    assert isinstance(wide, BlendedTrajectory) and 0 < tight.overlap < wide.overlap
    assert high.checker(high.transit_m).first_collision(wide.positions)
    assert not high.checker(high.transit_m).first_collision(tight.positions)


def test_a_standoff_that_was_asked_for_is_kept():
    bench = Bench()
    near, _ = bench.start(node("REACH", {"goal": toward("pregrasp", "cube", distance=q(8, "cm"))}), pick()[1])
    speed_as_it_ends(bench, near)
    standoff = bench.position(ARM)[2]
    bench.finish()
    assert standoff - bench.position(ARM)[2] == pytest.approx(0.08, abs=0.005)
