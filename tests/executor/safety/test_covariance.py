"""A spatial value's covariance is checked, and then honoured or refused."""

import numpy as np
import pytest
from pydantic import ValidationError

from eisa.isa.spatial import PoseSE3
from tests.executor.rig import DOWN, HAND, Bench, box, graph, node, pose, reach, region, wait

THERE = (0.45, 0.1, 0.3)


def spread(sigma_m, sigma_rad=None):
    return np.diag([sigma_m**2] * 3 + ([] if sigma_rad is None else [sigma_rad**2] * 3)).ravel().tolist()


def reach_about(covariance):
    return node("REACH", {"goal": {"type": "pose", "pose": pose(THERE, DOWN, covariance=covariance)}})


@pytest.mark.parametrize(
    ("covariance", "words"),
    [
        ([1.0] * 10, "9 numbers"),
        ([-1.0, 0, 0, 0, 1, 0, 0, 0, 1], "negative variance"),
        ([1.0, 2, 0, 2, 1, 0, 0, 0, 1], "negative variance"),
        ([1.0, 0.5, 0, 0, 1, 0, 0, 0, 1], "symmetric"),
    ],
)
def test_what_is_no_covariance_is_bad_input(covariance, words):
    with pytest.raises(ValidationError, match=words):
        PoseSE3.model_validate(pose(THERE, covariance=covariance))


@pytest.mark.parametrize("covariance", [spread(1), spread(0.002), spread(0, 0.1)])
def test_a_goal_that_is_less_certain_than_its_tolerance_is_refused(covariance):
    error = Bench().submit(graph(reach_about(covariance)))
    assert error.code == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE" and error.details["constraint"] == "covariance"


def test_three_deviations_come_out_of_the_tolerance():
    (result,) = Bench().succeed(reach_about(spread(0.001, 0.01)))
    assert [each.required for each in result.evidence[0].measurements[:2]] == ["<= 0.002", "<= 0.02"]


def test_a_base_takes_them_out_of_its_own_tolerance():
    goal = {"type": "pose", "pose": pose((0.3, 0, 0), [0, 0, 0, 1], covariance=spread(0.004))}
    (result,) = Bench(box("far", (9, 9, 0.1)), robot="panda_mobile").succeed(node("NAVIGATE", {"goal": goal}))
    assert result.evidence[0].measurements[0].required == "<= 0.008"


@pytest.mark.parametrize(
    ("kind", "zone"),
    [("prohibited", region((0.45, 0.45, 0.3), (0.1, 0.1, 0.1))), ("permitted", region((0.4, -0.1, 0.5), (1, 0.7, 1)))],
)
def test_an_uncertain_bound_leaves_less_room(kind, zone):
    Bench().succeed(reach(THERE), safety={"workspace": {kind: [zone]}})
    uncertain = {"workspace": {kind: [zone | {"covariance": spread(0.09)}]}}
    assert Bench().submit(graph(reach(THERE), safety=uncertain)).code.startswith(("PLANNING", "SAFETY"))


def test_it_is_refused_where_a_tighter_tolerance_would_be_the_looser_claim():
    near = {"type": "pose_in", "subject": HAND, "pose": pose(THERE, covariance=spread(0.001))}
    for contract in ({"failure": near}, {"success": {"type": "not", "of": near}}):
        assert Bench().submit(graph(wait(0.1, contract=contract))).details["constraint"] == "covariance"
