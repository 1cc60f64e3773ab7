from eisa.scene import load_scene

SCENE = """
environment_id: instances
simulation:
  rigid_object:
    - {uid: thing, shape: {shape_type: Cube, size: [0.04, 0.04, 0.04]}, init_pos: [0.5, 0, 0.02]}
env:
  events:
    kind:
      func: randomize_rigid_object_instance
      params:
        entity_cfg: {uid: thing}
        shapes: [{shape_type: Sphere, radius: 0.03}, {shape_type: Cylinder, radius: 0.02, height: 0.1}]
"""


def test_a_seed_picks_an_instance_which_stands_on_the_ground(tmp_path):
    (file := tmp_path / "env.yaml").write_text(SCENE)
    scenes = [load_scene(file, seed) for seed in range(8)]
    found = {(each.manifest.by_id["thing"].shapes[0].kind, round(each.spec.body("thing").pos[2], 4)) for each in scenes}
    assert found == {("sphere", 0.03), ("cylinder", 0.05)}
