"""Opening, shutting and turning, judged by where stock MuJoCo leaves the joint 5 s after the run."""

import math
import re

import pytest

from eisa.isa.errors import InputError
from tests.scene.furniture import chest, dial, left_alone, locker, loose, work

pytestmark = pytest.mark.slow

OPEN, CLOSE = ("open", {}), ("close", {})


@pytest.mark.parametrize(
    ("world", "calls", "low", "high"),
    [
        (chest(), [OPEN], 0.147, 0.151),
        (chest(floor_m=0.02), [OPEN], 0.14, 0.151),
        (chest("-0.15 0", out_m=0.15), [CLOSE], -0.151, -0.1485),
        (chest("-0.15 0", out_m=0.15), [OPEN], -0.001, 0.001),
        (chest("-0.01 0.16", out_m=0.15, ref=0.15), [CLOSE], -0.011, -0.0005),
        (chest(out_m=0.1, ref=0.1), [("close", {"grasp": True})], -0.001, 0.002),
        (locker(), [OPEN], math.radians(90), math.radians(111)),
        (locker("-90 0", turned_deg=90), [CLOSE], -math.pi / 2 - 0.01, -math.pi / 2 + 0.005),
        (dial(), [("turn_on", {})], 1.5, 2.1),
        (dial(ref_deg=70), [("turn_off", {})], -0.02, 0),
        (dial("-90 90"), [("turn", {"to": 0.4}), ("turn", {"by": -1.0})], -0.63, -0.57),
        (dial(joint='damping="0.05" frictionloss="1.2"'), [("turn", {"by": 0.8})], 0.77, 0.83),
    ],
    ids=[
        *("open", "low drawer", "close drawn open", "open drawn open", "close past zero"),
        *("close by handle", "open door", "close door", "on", "off", "to and by", "stiff knob"),
    ],
)
def test_the_joint_ends_where_it_was_asked_and_stays(tmp_path, world, calls, low, high):
    result = work(tmp_path, world, *calls)
    assert result.status == "succeeded", result.error
    assert low <= left_alone(tmp_path).joint("j").qpos[0] <= high


def test_a_drawer_is_shut_with_what_lies_in_it(tmp_path):
    world = chest(out_m=0.15, ref=0.15) + loose("box", "0.55 0 0.146", "0.02 0.02 0.02")
    assert work(tmp_path, world, CLOSE).status == "succeeded"
    data = left_alone(tmp_path)
    assert data.joint("j").qpos[0] < 0.002
    assert data.body("box").xpos == pytest.approx((0.7, 0, 0.146), abs=0.005)


@pytest.mark.parametrize(
    ("world", "call"),
    [
        (chest(out_m=0.15, ref=0.15) + loose("jar", "0.55 0 0.186", "0.02 0.02 0.06"), CLOSE),
        (locker("-90 0", turned_deg=90) + loose("jar", "0.54 0 0.06", "0.02 0.02 0.06"), CLOSE),
        (locker() + loose("jar", "0.54 0 0.06", "0.02 0.02 0.06"), OPEN),
    ],
    ids=["too tall for the drawer", "inside the door", "outside the door"],
)
def test_a_stroke_that_would_hit_something_loose_is_refused_with_its_name(tmp_path, world, call):
    result = work(tmp_path, world, call)
    assert (result.status, result.error.code) == ("refused", "PLANNING.GOAL_IN_COLLISION")
    assert "jar" in result.error.details["pair"]


def test_a_door_stops_short_of_something_loose_once_it_is_open(tmp_path):
    assert work(tmp_path, locker() + loose("jar", "0.47 0.165 0.06", "0.02 0.02 0.06"), OPEN).status == "succeeded"
    data = left_alone(tmp_path)
    assert math.radians(75) < data.joint("j").qpos[0] < math.radians(100)
    assert data.body("jar").xpos[:2] == pytest.approx((0.47, 0.165), abs=0.001)


def post(position, joint=""):
    return f'<body name="post" pos="{position} 0.06">{joint}<geom type="box" size="0.02 0.02 0.058"/></body>'


@pytest.mark.parametrize("joint", ["", '<joint axis="0 0 1" range="0 90"/>'], ids=["fixed", "mechanism"])
def test_a_stroke_that_would_hit_something_anchored_is_refused_with_its_name(tmp_path, joint):
    result = work(tmp_path, locker() + post("0.54 0", joint), OPEN)
    assert (result.status, result.error.code) == ("refused", "PLANNING.GOAL_IN_COLLISION")
    assert "post" in result.error.details["pair"]


def test_a_door_stops_short_of_something_fixed_once_it_is_open(tmp_path):
    assert work(tmp_path, locker() + post("0.47 0.165"), OPEN).status == "succeeded"
    assert math.radians(75) < left_alone(tmp_path).joint("j").qpos[0] < math.radians(100)


def test_a_drawer_passes_through_what_it_cannot_collide_with(tmp_path):
    ghost = '<geom type="box" size="0.01 0.01 0.01" pos="0.55 0.09 0.125" contype="2" conaffinity="2"/>'
    assert work(tmp_path, chest() + ghost, OPEN).status == "succeeded"


def test_a_drawer_that_creeps_back_is_no_success(tmp_path):
    result = work(tmp_path, chest(joint='damping="200" stiffness="3"'), OPEN)
    assert (result.status, result.error.code) == ("failed", "EXECUTION.GOAL_NOT_REACHED")
    assert left_alone(tmp_path).joint("j").qpos[0] < 0.13


@pytest.mark.parametrize(
    ("world", "shut_at", "tolerance"),
    [(chest(out_m=0.1, ref=0.1, joint=""), 0, 0.002), (locker("-90 0", 90, joint=""), -math.pi / 2, 0.005)],
    ids=["drawer", "door"],
)
def test_a_part_with_no_friction_or_damping_is_shut_and_stays(tmp_path, world, shut_at, tolerance):
    result = work(tmp_path, world, CLOSE)
    assert result.status == "succeeded", result.error
    assert left_alone(tmp_path).joint("j").qpos[0] == pytest.approx(shut_at, abs=tolerance)


def test_such_a_part_is_refused_if_it_has_no_handle(tmp_path):
    bare = re.sub('<geom type="capsule".*?/>', "", locker("-90 0", 90, joint=""))
    result = work(tmp_path, bare, CLOSE)
    assert result.status == "refused"
    assert "frictionloss or damping" in result.error.message


def test_a_drawer_that_bounces_off_its_stop_is_shut_or_no_success(tmp_path):
    result = work(tmp_path, chest(out_m=0.1, ref=0.1, joint='damping="0.5"'), ("close", {"grasp": False}))
    assert (result.status == "succeeded") == (left_alone(tmp_path).joint("j").qpos[0] <= 0.002)


def test_a_range_in_radians_that_was_read_as_degrees_is_refused(tmp_path):
    result = work(tmp_path, locker("0 1.57"), OPEN)
    assert result.status == "refused"
    assert "1.57 degrees" in result.error.message and 'angle="radian"' in result.error.message


def test_a_turn_by_an_angle_does_not_move_a_knob_that_is_elsewhere(tmp_path):
    assert work(tmp_path, dial(ref_deg=50), ("turn", {"by": 0.3})).status == "failed"
    assert left_alone(tmp_path, 0.1).joint("j").qpos[0] == pytest.approx(math.radians(50))


@pytest.mark.parametrize(
    ("world", "calls", "words"),
    [
        (dial(), [("turn", {"to": 3.0})], "it goes from -0.0175 to 2.09"),
        (dial(), [("turn", {"to": 1.0, "by": 1.0})], "exactly one of to and by"),
        (dial(), [("turn_on", {}), ("turn", {"by": -0.2})], "give start"),
        (chest(), [("turn_on", {})], "is a drawer"),
        (chest(), [("turn", {"to": 0.1})], "slides"),
    ],
    ids=["out of range", "both", "unknown start", "drawer on", "drawer turned"],
)
def test_a_turn_that_makes_no_sense_is_bad_input(tmp_path, world, calls, words):
    with pytest.raises(InputError, match=words):
        work(tmp_path, world, *calls)
