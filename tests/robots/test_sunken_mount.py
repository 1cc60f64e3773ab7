import pytest

from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import box, scene_file


@pytest.mark.parametrize(
    ("robot", "mount_m", "stands_m"),
    [("ur5e", 0.38, 0.4), ("ur5e", 0.4, 0.4), ("ur5e", 0.3, 0.3), ("panda", 0.38, 0.38)],
)
def test_an_arm_that_would_be_stuck_in_its_table_stands_on_it(tmp_path, robot, mount_m, stands_m):
    site = f'<site name="robot_mount" pos="0 0 {mount_m}"/>'
    scene = load_scene(scene_file(tmp_path, box("table", (0, 0, 0.2), (0.5, 0.5, 0.2)), site))
    assert assemble(scene, load_robot(robot)).mount.position[2] == pytest.approx(stands_m, abs=1e-4)
