# A pot and its lid stand apart. The lid is up to a quarter wider than the pot.
environment_id: lid_on_pot
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
  articulation:
    - uid: pot
      fpath: pot.xml
      init_pos: [0.5, 0.12, 0.75]
      root_props: {fixed_base: false}
    - uid: lid
      fpath: lid.xml
      init_pos: [0.47, -0.13, 0.75]
      root_props: {fixed_base: false}

env:
  events:
    pot_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: pot}
        position_range: [[-0.04, -0.04, 0], [0.04, 0.04, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    pot_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: pot}, scale_range: [0.9, 1.0]}
    lid_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: lid}
        position_range: [[-0.04, -0.04, 0], [0.04, 0.04, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    lid_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: lid}, scale_range: [1.0, 1.08]}
