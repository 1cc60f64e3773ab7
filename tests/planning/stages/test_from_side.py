"""Setting a can on a shelf from the front."""

import json

import numpy as np
import pytest

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.isa.errors import Failure
from eisa.planning.stages.place import Place
from tests.executor.rig import ROBOTS, box, scene_file, toward
from tests.planning.given import carry, group_in, last_solution, pick, tool_track
from tests.program.phrases import invoke, program

CAN = '<body name="can" pos="0.47 -0.22 0.05"><freejoint/><geom type="cylinder" size=".027 .05" mass=".2"/></body>'


def shelf(headroom_m):
    """Open toward the robot, at x = 0.62. Its board's top is 0.15 m up."""
    height_m = 0.15 + headroom_m
    sides = (box(f"side{y}", (0.72, y, height_m / 2), (0.1, 0.005, height_m / 2)) for y in (-0.105, 0.305))
    board = box("board", (0.72, 0.1, 0.145), (0.1, 0.2, 0.005))
    return board, box("roof", (0.72, 0.1, height_m + 0.005), (0.1, 0.21, 0.005)), *sides


def shelved(headroom_m):
    return last_solution(group_in(CAN, *shelf(headroom_m)), pick("can", carry(Place, "can", toward("on", "board"))))


def test_it_goes_in_level_from_outside_and_then_down():
    solution = shelved(0.22)
    way_in, way_down = tool_track(solution, "approach")
    assert np.ptp(way_in[:, 1:], axis=0) == pytest.approx((0, 0), abs=1e-3)
    assert way_in[0, 0] < 0.62 - 0.027 < 0.62 < way_in[-1, 0]
    assert np.ptp(way_down[:, :2], axis=0).max() < 1e-3 < way_down[0, 2] - way_down[-1, 2] < 0.013
    can = solution.after.state.poses["can"]
    assert (can.position[2], can.rotation[2, 2]) == pytest.approx((0.2, 1), abs=0.001)


def test_a_shelf_that_is_lower_than_the_can_is_refused():
    with pytest.raises(Failure) as caught:
        shelved(0.09)
    assert caught.value.error.details["blocker"] == "roof"


@pytest.mark.slow
@pytest.mark.parametrize("robot", ROBOTS)
def test_the_can_stays_there_and_the_physics_agrees(tmp_path, robot):
    calls = invoke("pick", object="can"), invoke("place", object="can", on="board")
    (file := tmp_path / "program.json").write_text(json.dumps(program(*calls)))
    outcome = measure(file, RunConfig(scene=scene_file(tmp_path, CAN, *shelf(0.22)), robot=robot))
    assert (outcome.status, outcome.message) == ("succeeded", "")
