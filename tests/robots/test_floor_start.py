"""A mobile robot starts on the floor, whatever that is made of."""

import pytest

from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import box

PLANE = '<geom type="plane" size="5 5 0.1"/>'
SLAB = box("floor", (0, 0, 0), (4, 4, 0.025))
TABLE = box("table", (0, 0, 0.7), (0.6, 0.6, 0.02))


@pytest.mark.parametrize("robot", ["t1", "panda_mobile"])
@pytest.mark.parametrize(
    ("world", "height_m"),
    [
        (SLAB + box("ceiling", (0, 0, 2.5), (4, 4, 0.1)), 0.025),
        (PLANE + SLAB + box("mat", (0, 0, 0.029), (0.5, 0.5, 0.004)), 0.033),
        (PLANE + TABLE, 0),
        (PLANE + box("brick", (0, 0, 0.05), (0.1, 0.1, 0.05)), 0),
        (PLANE + box("board", (0, 0, 0.05), (1, 1, 0.05), mass=5), 0),
        (SLAB + '<site name="robot_mount" pos="0 0 0.5"/>', 0.5),
    ],
)
def test_it_stands_on_what_is_fixed_low_and_level_unless_the_scene_says_where(tmp_path, robot, world, height_m):
    (file := tmp_path / "room.xml").write_text(f"<mujoco><worldbody>{world}</worldbody></mujoco>")
    assert assemble(load_scene(file), load_robot(robot)).mount.position[2] == pytest.approx(height_m)
