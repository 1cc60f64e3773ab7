import pytest

import eisa
from eisa.isa.errors import InputError
from tests.executor.rig import scene_file

DOOR = '<body name="door" pos="0 0 1"><joint name="hinge" range="0 90" damping="1"/><geom size="0.1"/></body>'
BALL = '<frame pos="1 0 0"><body name="ball" euler="0 0 40"><freejoint/><geom size="0.02"/></body></frame>'
CHEST = """<body name="chest" pos="0.74 0 0"><geom type="box" size="0.1 0.12 0.05" pos="0 0 0.05"/>
  <body name="drawer" pos="0 0 0.14"><joint name="slide" type="slide" axis="-1 0 0" range="0 0.12" damping="5"/>
    <geom type="box" size="0.1 0.1 0.03" mass="0.3"/>
    <geom name="handle" type="box" size="0.006 0.05 0.006" pos="-0.15 0 0" mass="0.02"/>
  </body></body>"""


def keys(*attributes):
    return f"<keyframe>{''.join(f'<key {each}/>' for each in attributes)}</keyframe>"


@pytest.mark.parametrize(
    ("names", "taken"), [(("ajar", "wide"), 0), (("wide", "home"), 1), (("goal", "ajar"), 1), (("", ""), 0)]
)
def test_the_start_keyframe_is_taken_and_the_others_are_listed(mjcf, caplog, names, taken):
    scene = mjcf(DOOR, keys(*(f'name="{name}" qpos="{0.5 + index / 2}"' for index, name in enumerate(names))))
    assert scene.initial_joint_positions == {"hinge": 0.5 + taken / 2}
    assert f"starts from the keyframe {names[taken] or '0'!r}" in caplog.text
    assert [each.split(":")[0] for each in scene.unused] == [f"keyframe {names[1 - taken] or '1'!r}"]


def test_a_keyframe_poses_free_and_mocap_bodies_in_the_world_frame(mjcf, simulate):
    marker = '<body name="marker" mocap="true"><geom size="0.01"/></body>'
    data = simulate(mjcf(BALL + marker, keys('qpos="0.3 0.2 0.1 0 1 0 0" mpos="0 0 2"')))
    assert [*data.body("ball").xpos, *data.body("ball").xquat] == pytest.approx([0.3, 0.2, 0.1, 0, 1, 0, 0])
    assert data.body("marker").xpos == pytest.approx([0, 0, 2])


@pytest.mark.parametrize("qpos", ["1", "1 0 0 0 0 0 0 0"])
def test_a_keyframe_that_leaves_a_body_out_does_not_move_it(mjcf, simulate, qpos):
    assert simulate(mjcf(DOOR + BALL, keys(f'qpos="{qpos}"'))).body("ball").xpos == pytest.approx([1, 0, 0])


def test_a_servo_holds_the_keyframes_control(mjcf, simulate):
    scene = mjcf(DOOR, '<actuator><position joint="hinge" kp="10"/></actuator>' + keys('qpos="1" ctrl="1"'))
    assert simulate(scene, 2).joint("hinge").qpos == pytest.approx([1], abs=0.01)


def test_a_keyframe_outside_the_limits_is_refused(mjcf):
    with pytest.raises(InputError, match=r"'hinge' starts at 45, outside its range of 0 to 1.57"):
        mjcf(DOOR, keys('qpos="45"'))


def test_a_drawer_that_a_keyframe_opens_is_really_closed(tmp_path):
    file = scene_file(tmp_path, CHEST)
    file.write_text(file.read_text().replace("</mujoco>", keys('qpos="0.11"') + "</mujoco>"))
    result = eisa.do("close the drawer", scene=file)
    assert result.status == "succeeded"
    assert result.sim_time_s > 2
