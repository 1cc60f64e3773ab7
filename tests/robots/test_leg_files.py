"""A slip in a legged robot's file is bad input that names its cause."""

import pytest

from eisa.isa.errors import InputError
from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import scene_file

HOME = "[-0.4, 0, 0, 0.8, -0.4, 0]"


@pytest.mark.parametrize(
    ("robot", "right", "wrong", "words"),
    [
        ("t1", HOME, "[-23, 0, 0, 46, -23, 0]", "'Left_Hip_Pitch' at -23, outside its range .* in radians"),
        ("t1", HOME, "[0.4, 0, 0, -0.8, 0.2, 0]", "'Left_Knee_Pitch' at -0.8, outside its range"),
        ("t1", "[-0.06, 0, 0.64]", "[-0.06, 0, 0.74]", "miss their stance by 0.078 m"),
        ("t1", "[-0.06, 0, 0.64]", "[-0.06, 0, 0.4]", "the stance needs 'Left_Ankle_Pitch'"),
        ("t1", "foot: right_foot_link", "foot: left_foot_link", "'left_foot_link' is named twice"),
        ("t1", "Left_Hip_Yaw, Left_Knee_Pitch", "Left_Knee_Pitch, Left_Hip_Yaw", "from the hip down"),
        ("t1", "body: Trunk", "body: Waist", "'Waist' hangs from 'Trunk'"),
        ("spot", "hl_lleg, stance_m: [-0.3", "hl_lleg, stance_m: [0.3", "'hl_lleg' is under the hip of 'fl_lleg'"),
        ("spot", "0.15, 0.032]", "0.15, 0]", "radius of the foot 'fl_lleg'"),
    ],
)
def test_a_slip_is_named(tmp_path, robot, right, wrong, words):
    (file := tmp_path / "robot.yaml").write_text(load_robot(robot).document.file.read_text().replace(right, wrong))
    with pytest.raises(InputError, match=words):
        assemble(load_scene(scene_file(tmp_path)), load_robot(file))
