from eisa.scene import load_scene


def people(file, text):
    file.write_text(text)
    return {entity.id for entity in load_scene(file).manifest.entities if entity.person}


def test_mjcf_lists_people_in_a_tuple(tmp_path):
    text = """<mujoco><worldbody>
      <body name="ada"><geom size=".2"/><body name="hand"><geom size=".05"/></body></body>
      <body name="statue" pos="1 0 0"><geom size=".2"/></body>
    </worldbody><custom><tuple name="people"><element objtype="body" objname="ada"/></tuple></custom></mujoco>"""
    assert people(tmp_path / "room.xml", text) == {"ada", "hand"}


def test_env_yaml_marks_a_person_with_a_flag(tmp_path):
    text = """
environment_id: room
simulation:
  background:
    - {uid: ada, person: true, shape: {shape_type: Cylinder, radius: 0.2, height: 1.7}, init_pos: [1, 0, 0.85]}
    - {uid: post, shape: {shape_type: Cylinder, radius: 0.2, height: 1.7}, init_pos: [2, 0, 0.85]}
"""
    assert people(tmp_path / "env.yaml", text) == {"ada"}
