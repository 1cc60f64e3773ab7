# The crate is about as deep as the bottle is tall, so that mostly only a grasp from above gets it down to the floor.
environment_id: stand_in_crate
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
    - uid: crate
      shape: {shape_type: Bin, size: [0.12, 0.12, 0.175]}
      init_pos: [0.5, 0.24, 0.8375]
      color: [0.5, 0.64, 0.9]
  articulation:
    - uid: bottle
      fpath: ../../../src/eisa/tasks/stand_bottle/bottle.xml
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
      params: {entity_cfg: {uid: bottle}, scale_range: [0.95, 1.1]}
    bottle_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: bottle}, mass_range: [0.05, 0.5]}
    crate_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: crate}
        position_range: [[-0.04, -0.03, 0], [0.04, 0.03, 0]]
        rotation_range: [[0, 0, -45], [0, 0, 45]]
