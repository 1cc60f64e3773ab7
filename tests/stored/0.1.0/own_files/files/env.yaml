environment_id: parts
robot_mount: {init_pos: [0, 0, 0]}
simulation:
  background:
    - {uid: plate, shape: {shape_type: Cylinder, radius: 0.05, height: 0.01}, init_pos: [0.4, 0.1, 0.005]}
  rigid_object:
    - {uid: cube, shape: {shape_type: Mesh, fpath: block.obj}, init_pos: [0.4, -0.08, 0.015]}
  articulation:
    - {uid: shelf, fpath: rack.xml, init_pos: [0.7, 0.3, 0]}
    - {uid: stand, fpath: stand.urdf, init_pos: [0.7, -0.3, 0]}
env:
  events:
    shelf_size: {func: randomize_rigid_object_scale, params: {entity_cfg: {uid: shelf}, scale_range: [0.9, 1.1]}}
