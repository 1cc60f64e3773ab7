"""Setting down from above."""

import numpy as np
import pytest

from eisa.isa.errors import Code, Failure
from eisa.planning.stages.place import Place
from tests.executor.rig import CUBE, PLATE, crate, q, toward
from tests.planning.given import carry, group_in, last_solution, pick, tool_track

NARROW_CRATE = crate("crate", 0.5, 0.2, 0.035, 0.12)  # the hand does not fit in


def placed(goal, *bodies):
    return last_solution(group_in(CUBE, *bodies), pick("cube", carry(Place, "cube", goal)))


def test_it_comes_straight_down_and_feels_for_the_support():
    solution = placed(toward("on", "plate"), PLATE)
    assert [segment.phase for segment in solution.segments][-3:] == ["transit", "approach", "touch"]
    assert np.ptp(tool_track(solution, "approach")[0], axis=0) == pytest.approx((0, 0, 0.1), abs=1e-3)
    assert solution.after.state.poses["cube"].position == pytest.approx((0.5, 0.15, 0.03), abs=0.002)
    assert solution.goal.relation == "supported_by"


def test_a_fall_that_was_not_allowed_is_refused():
    with pytest.raises(Failure) as caught:
        placed(toward("inside", "crate"), NARROW_CRATE)
    assert caught.value.error.code == Code.NO_FREE_SPOT
    assert "max_drop" in caught.value.error.message


def test_with_leave_to_drop_it_is_let_go_below_the_rim_and_within_that_fall():
    solution = placed(toward("inside", "crate", max_drop=q(0.1, "m")), NARROW_CRATE)
    assert solution.goal.relation == "caught_by"
    underside_m = solution.after.state.poses["cube"].position[2] - 0.02
    assert 0.08 < underside_m < 0.004 + 0.1 + 1e-4
