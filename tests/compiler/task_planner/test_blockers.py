"""The order in which blockers are removed."""

import pytest

from eisa.compiler.task_planner.blockers import removal_order
from eisa.scene_graph.graph import SceneGraph
from tests.executor.rig import Bench, box

NAMES = ("goal", "a", "b", "c", "d")


@pytest.fixture(scope="module")
def scene():
    """`lid` stands on `d`."""
    bodies = [box(name, (0.3 + 0.1 * index, -0.2, 0.02), mass=0.1) for index, name in enumerate(NAMES)]
    return SceneGraph.of(Bench(*bodies, box("lid", (0.7, -0.2, 0.06), mass=0.1)).executor.world())


@pytest.mark.parametrize(
    ("obstructions", "kept", "order"),
    [
        ({"goal": [["a", "b"], ["c"]]}, "", ["c"]),
        ({"goal": [["a", "b"], ["c"]]}, "c", ["a", "b"]),
        ({"goal": [["a"]], "a": [["b"]], "b": [["c"]]}, "", ["c", "b", "a"]),
        ({"goal": [["a"], ["b", "c"]], "a": []}, "", ["b", "c"]),
        ({"goal": [["a"]], "a": [["goal"]]}, "", []),
        ({"goal": [["a"]], "a": [["b"]], "b": [["a"]]}, "", []),
        ({"goal": [["d"]]}, "", ["lid", "d"]),
    ],
)
def test_the_shortest_order_in_which_each_is_free_by_its_turn(scene, obstructions, kept, order):
    assert removal_order("goal", obstructions, scene, scene.things.keys() - {kept}) == order
