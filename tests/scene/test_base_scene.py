import json

import numpy as np
import pytest
import trimesh

import eisa
from eisa.isa.errors import InputError
from eisa.scene import load_scene
from tests.api.workcell import workcell

KITCHEN = """<mujoco>
  <compiler inertiagrouprange="0 0"/>
  <default><geom type="box" euler="0 0 0" margin="0"/><mesh scale="0.01 0.01 0.01"/></default>
  <asset><mesh name="die" file="die.stl"/></asset>
  <worldbody>
    <geom name="counter" size="0.7 0.6 0.02" pos="0.4 0 0.68"/>
    <site name="robot_mount" pos="0 0 0.7"/>
    <body name="tray" pos="0.5 -0.2 0.705" euler="0 0 10"><freejoint/><geom size="0.07 0.07 0.005" mass="0.3"/>
      <site name="middle" type="box" size="0.04 0.04 0.01" pos="0 0 0.01"/></body>
    <body name="cube" pos="0.5 -0.2 0.7299"><freejoint/><geom type="mesh" mesh="die" mass="0.05"/></body>
    <body name="spare" pos="0.8 -0.4 0.72"><freejoint/><geom type="mesh" mesh="die" mass="0.05"/></body>
    <body name="chest" pos="0.9 0.4 0.75"><geom size="0.1 0.1 0.05"/>
      <body name="drawer" pos="0 0 0.09"><joint name="slide" type="slide" axis="-1 0 0" range="0 0.1" damping="4"/>
        <geom size="0.1 0.1 0.03" mass="0.2"/></body></body>
  </worldbody>
  <keyframe><key name="shut"/><key name="ajar" qpos="{ajar}"/></keyframe>
</mujoco>""".format(ajar="0.5 -0.2 0.705 1 0 0 0  0.5 -0.2 0.73 1 0 0 0  0.8 -0.4 0.72 1 0 0 0  0.05")
PLATE = {
    "uid": "plate",
    "shape": {"shape_type": "Cylinder", "radius": 0.06, "height": 0.01},
    "init_pos": [0.5, 0.1, 0.705],
}
SCATTER = {"position_range": [[-0.08, -0.08, 0], [0.08, 0.25, 0]], "rotation_range": [[0, 0, -90], [0, 0, 90]]}


def event(func, uid, **params):
    return {"func": f"randomize_{func}", "params": {"entity_cfg": {"uid": uid}, **params}}


@pytest.fixture
def kitchen(tmp_path):
    (tmp_path / "kitchen.xml").write_text(KITCHEN)
    trimesh.creation.box([4, 4, 4]).export(tmp_path / "die.stl")

    def write(*events, objects=(), top=None, **scene):
        simulation = {"scene": {"fpath": "kitchen.xml", **scene}, "rigid_object": objects}
        data = {"environment_id": "e", "simulation": simulation, **(top or {})}
        data["env"] = {"events": {f"event_{index}": each for index, each in enumerate(events)}}
        (tmp_path / "env.yaml").write_text(json.dumps(data, indent=1))
        return tmp_path / "env.yaml"

    return write


def test_a_scene_keeps_its_mount_sites_and_entities_and_takes_the_keyframe_that_is_named(kitchen, tmp_path):
    scene, plain = load_scene(kitchen(keyframe="ajar")), load_scene(tmp_path / "kitchen.xml")
    assert (scene.initial_joint_positions, plain.initial_joint_positions) == ({"slide": 0.05}, {"slide": 0})
    assert scene.mount.position == pytest.approx([0, 0, 0.7])
    assert scene.manifest.by_id.keys() == plain.manifest.by_id.keys()
    assert [region.id for region in scene.manifest.regions] == ["middle"]
    moved = load_scene(kitchen(top={"robot_mount": {"init_pos": [0, 0.1, 0.7]}}))
    assert moved.mount.position == pytest.approx([0, 0.1, 0.7])


def test_a_body_is_scattered_with_its_load_and_clear_of_what_is_added(kitchen, simulate):
    file = kitchen(event("rigid_object_pose", "tray", **SCATTER), objects=[PLATE])
    places = []
    for seed in range(6):
        scene = load_scene(file, seed)
        start, end = simulate(scene), simulate(scene, 0.3)
        assert end.xpos == pytest.approx(start.xpos, abs=0.001)  # nothing falls, or is pushed out of another
        assert start.body("cube").xpos - start.body("tray").xpos == pytest.approx([0, 0, 0.025], abs=0.001)
        assert start.body("spare").xpos == pytest.approx([0.8, -0.4, 0.72])
        places.append(start.body("tray").xpos.copy())
    assert np.ptp(places, axis=0)[:2].min() > 0.05
    assert simulate(load_scene(file, 5)).body("tray").xpos.tolist() == places[5].tolist()


def test_size_mass_and_resistance_change_for_the_named_body_alone(kitchen, simulate):
    scene = load_scene(
        kitchen(
            event("rigid_object_scale", "cube", scale_range=[1.5, 1.5]),
            event("rigid_object_mass", "cube", mass_range=[0.2, 0.2]),
            event("joint_resistance", "drawer", factor_range=[2, 2]),
        )
    )
    cube, spare = scene.manifest.by_id["cube"], scene.manifest.by_id["spare"]
    assert (*cube.shapes[0].half_size_m, cube.mass_kg) == pytest.approx((0.03, 0.03, 0.03, 0.2))
    assert (*spare.shapes[0].half_size_m, spare.mass_kg) == pytest.approx((0.02, 0.02, 0.02, 0.05))
    assert simulate(scene).body("cube").xpos[2] == pytest.approx(0.74, abs=0.001)
    assert scene.spec.copy().compile().joint("slide").damping[0] == 8


def test_an_added_object_is_free_of_the_scenes_defaults(kitchen):
    block = {"uid": "block", "shape": {"shape_type": "Mesh", "fpath": "die.stl"}, "body_scale": [0.01] * 3}
    entity = load_scene(kitchen(objects=[block | {"init_pos": [0.3, 0, 0.72], "person": True}])).manifest.by_id["block"]
    assert (*entity.shapes[0].half_size_m, entity.mass_kg) == pytest.approx((0.02, 0.02, 0.02, 0.064))
    assert entity.person


def test_a_task_runs_in_a_varied_scene(kitchen):
    settle = {"func": "wait_for_dynamic_objects_to_settle"}
    file = kitchen(event("rigid_object_pose", "tray", **SCATTER), settle, objects=[PLATE])
    assert eisa.do("put the cube on the plate", scene=file, seed=3).status == "succeeded"


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ([event("rigid_object_pose", "trey")], {}, "no body 'trey' in kitchen.xml.*'tray'"),
        ([event("rigid_object_pose", "drawer")], {}, "'drawer' is a part of another body"),
        ([event("joint_resistance", "cube", factor_range=[1, 2])], {}, "no body 'cube'"),
        ([], {"objects": [PLATE | {"uid": "tray"}]}, "the uid 'tray' is a name in kitchen.xml"),
        ([], {"keyframe": "open"}, "has no keyframe 'open'"),
        ([], {"fpath": "absent.xml"}, r"simulation.scene.fpath: there is no file"),
    ],
)
def test_a_wrong_name_is_refused(kitchen, arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        load_scene(kitchen(*arguments, **options))


def test_a_scene_that_holds_a_robot_is_varied_and_runs_on_it(tmp_path):
    scatter = event("rigid_object_pose", "brick", position_range=[[-0.03, -0.03, 0], [0.03, 0.03, 0]])
    simulation = {"scene": {"fpath": workcell(tmp_path / "cell.xml").name}}
    file = tmp_path / "env.yaml"
    file.write_text(json.dumps({"environment_id": "e", "simulation": simulation, "env": {"events": {"a": scatter}}}))
    result = eisa.do("put the brick on the dish", scene=file, seed=1)
    assert (result.status, result.robot) == ("succeeded", "own")
