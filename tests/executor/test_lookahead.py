"""A grasp suits what follows it, whether the graph holds that or only the preferences announce it."""

import pytest

from tests.executor.rig import ARM, CUBE, Bench, box, node, pick, place, toward
from tests.planning.stages.test_pick import walls

ANNOUNCED = {"next_goal": toward("on", "pad"), "keep_heading": True}


def slot(axis):
    """A place where the jaws fit only if they close along the other axis."""
    return box("pad", (0.5, 0.2, 0.001), (0.025, 0.025, 0.001)), *walls(0.5, 0.2, axis, 0.058, 0.04)


def closing_axis(bench):
    return abs(bench.executor._world.tool(ARM).rotation[:, 1]).argmax()


@pytest.mark.parametrize("axis", [0, 1])
def test_the_rest_of_the_graph_decides_the_grasp(axis):
    bench = Bench(CUBE, *slot(axis))
    carry, *rest = place("pad")
    bench.succeed(*pick(), carry | {"preferences": {"keep_heading": True}}, *rest)
    assert closing_axis(bench) == 1 - axis


@pytest.mark.parametrize("axis", [0, 1])
def test_a_preference_decides_it_for_an_instruction_that_comes_alone(axis):
    bench = Bench(CUBE, *slot(axis))
    bench.succeed(node("REACH", {"goal": toward("pregrasp", "cube")}, preferences=ANNOUNCED))
    assert closing_axis(bench) == 1 - axis


def test_a_goal_that_is_only_announced_never_refuses_the_grasp():
    bench = Bench(CUBE, box("pad", (1.9, 0, 0.001), (0.025, 0.025, 0.001)))
    reach, grasp, _ = pick()
    assert bench.succeed(reach | {"preferences": ANNOUNCED}, grasp | {"preferences": ANNOUNCED})
