# A bottle lies at any heading.
environment_id: stand_bottle
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
  articulation:
    - uid: bottle
      fpath: bottle.xml
      init_pos: [0.47, -0.12, 0.776]
      init_rot: [90, 0, 0]
      root_props: {fixed_base: false}

env:
  events:
    bottle_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: bottle}
        position_range: [[-0.06, -0.06, 0], [0.06, 0.06, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.04
    bottle_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: bottle}, scale_range: [0.85, 1.15]}
    bottle_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: bottle}, mass_range: [0.05, 0.5]}
