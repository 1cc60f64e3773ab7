"""A refusal carries the pose that it is about, whichever stage gave it."""

import numpy as np
import pytest

from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.explanation import Explanation
from eisa.planning import rejected_pose
from eisa.planning.search import NoSolution, search
from eisa.planning.stage import Rejection, Stage, prefixed
from tests.executor.rig import ARM, CUBE, box
from tests.planning.given import group_in, holding

BLOCK = box("block", (0.5, 0.2, 0.1), (0.1, 0.1, 0.1))
FAR_BLOCK = box("far_block", (1.6, 0, 0.1), (0.1, 0.1, 0.1))


class Newcomer(Stage):
    """A stage with no code for explanations. It tries the tool at these points, and the first gets furthest."""

    def __init__(self, parts, *points):
        self._parts = parts
        self._points = points

    def solutions(self, group):
        checker = group.checker(parts=self._parts)
        for index, point in enumerate(self._points):
            hit = checker.collision_at(Transform(np.array(point), group.tool.rotation))
            yield Rejection(hit.failure(Code.NO_FREE_SPOT, "there"), rank=not index, cost=0)

    def explain(self, group, failure):
        return prefixed("it does not fit", failure)


class Hopeless(Stage):
    def solutions(self, group):
        raise Failure(Code.TOO_WEAK, "it is too stiff")


@pytest.fixture(scope="module")
def held():
    return holding(group_in(CUBE, BLOCK, FAR_BLOCK), "cube")


def refusal(stage, group):
    with pytest.raises(NoSolution) as raised:
        search([stage], group)
    return raised.value.error


@pytest.mark.parametrize("parts", ["hand", "load"])
def test_a_check_before_ik_is_given_with_an_arm_that_gets_there(held, parts):
    point = (0.5, 0.2, 0.17)
    error = refusal(Newcomer(parts, point, (0.5, 0.2, 0.1)), held)
    pose = Explanation.of(error).rejected_pose
    assert (pose.kind, pose.parts, pose.load, pose.tool) == ("collision", parts, ("cube",), None)
    assert list(pose.pair) == error.details["pair"]
    assert pose.distance_m == pytest.approx(error.details["distance_m"], abs=1e-5)
    tool = held.arm.tool(np.array(pose.joints[ARM]))
    np.testing.assert_allclose(tool.position, point, atol=2e-4)
    np.testing.assert_allclose(pose.poses["cube"].position_m, (tool @ held.load.grip).position, atol=2e-4)


def test_a_hand_that_the_arm_cannot_take_there_has_a_pose_of_its_own(held):
    pose = Explanation.of(refusal(Newcomer("hand", (1.6, 0, 0.17)), held)).rejected_pose
    assert (pose.tool.position_m, pose.pair[1]) == ((1.6, 0, 0.17), "far_block")
    assert held.arm.tool(np.array(pose.joints[ARM])).position[0] > 0.7


def test_the_furthest_candidate_outlasts_any_number_of_later_ones(held, monkeypatch):
    monkeypatch.setattr(rejected_pose, "MOST_KEPT", 10)
    pose = Explanation.of(refusal(Newcomer("load", (0.5, 0.2, 0.17), *[(1.6, 0, 0.1)] * 30), held)).rejected_pose
    assert pose.pair == ("cube", "block")


def test_a_refusal_that_is_about_no_pose_has_none(held):
    assert "rejected_pose" not in refusal(Hopeless(), held).details


def test_a_failure_outside_a_search_is_as_it_was(held):
    hit = held.checker(parts="load").collision_at(Transform(np.array([0.5, 0.2, 0.1]), held.tool.rotation))
    assert hit.failure(Code.BLOCKED, "there").error.details.keys() == {"pair", "distance_m"}
