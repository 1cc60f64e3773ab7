"""A command to remove a thing moves it and verifies where it ends, or is refused."""

import pytest

import eisa
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.emit import program_of
from eisa.compiler.task_planner.planner import plan
from eisa.isa.world import Pose
from tests.command.workshop import workshop
from tests.executor.rig import scene_file

LIMITS = PlanningConstraints()
LEVEL_SOCKET = """
<body name="socket" pos="0.6 0 0.18">
  <geom type="box" size="0.003 0.03 0.03" pos="0.017 0 0"/>
  <geom type="box" size="0.02 0.03 0.009" pos="0 0 0.021"/><geom type="box" size="0.02 0.03 0.009" pos="0 0 -0.021"/>
  <geom type="box" size="0.02 0.009 0.012" pos="0 0.021 0"/><geom type="box" size="0.02 0.009 0.012" pos="0 -0.021 0"/>
</body>
<body name="plug" pos="0.572 0 0.179"><freejoint/><geom type="box" size="0.04 0.011 0.011" mass="0.02"/></body>"""


def moved(world, name, position_m):
    world.poses[name] = Pose(position_m=position_m)
    return world.layout()


def compiled(sentence, layout):
    intent = interpret(sentence, layout)
    return str(intent), program_of(plan(intent, layout, LIMITS), intent, LIMITS)


@pytest.mark.parametrize("sentence", ["pull the plug out", "remove the plug", "take the plug out"])
def test_a_plug_comes_out_of_a_level_socket(sentence, tmp_path):
    result = eisa.do(sentence, scene=scene_file(tmp_path, LEVEL_SOCKET), robot="panda", dry_run=True)
    assert result.goals == [["off", "plug", "socket"]]
    assert result.program["program"] and result.program["goals"]


@pytest.mark.parametrize(
    ("sentence", "name", "position_m", "goal"),
    [
        ("remove the nut", "nut", (0.7, -0.3, 0), "off(nut, peg)"),
        ("take the mug off", "mug", (0.85, 0.7, 0.155), "off(mug, hook)"),
        ("take the mug down", "mug", (0.85, 0.7, 0.155), "off(mug, hook)"),
    ],
)
def test_what_is_on_a_peg_or_a_hook_comes_off_that(sentence, name, position_m, goal):
    goals, program = compiled(sentence, moved(workshop(), name, position_m))
    assert goals == goal
    assert program["program"] and program["goals"][0]["object"] == {"id": "table"}


@pytest.mark.parametrize("sentence", ["remove the cube", "let go of the cube"])
def test_a_goal_that_nothing_would_verify_is_refused(sentence):
    with pytest.raises(Failure, match="say where it is to go"):
        compiled(sentence, moved(workshop(), "cube", (0.3, 0.15, 0.4)))
