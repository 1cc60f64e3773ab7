# A square peg of 22 mm, and a hole that is 22.5 mm wide and 32 mm deep.
environment_id: insert_peg
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.2, 1.0, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
    - uid: socket
      shape: {shape_type: Bin, size: [0.0465, 0.0465, 0.044], wall_thickness: 0.012}
      init_pos: [0.48, 0.09, 0.772]
      color: [0.27, 0.29, 0.33]
  rigid_object:
    - uid: peg
      shape: {shape_type: Cube, size: [0.022, 0.022, 0.08]}
      init_pos: [0.48, -0.09, 0.79]
      color: [0.85, 0.45, 0.1]

env:
  events:
    socket_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: socket}
        position_range: [[-0.05, -0.04, 0], [0.05, 0.04, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
    peg_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: peg}
        position_range: [[-0.05, -0.04, 0], [0.05, 0.04, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.06
    peg_length:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: peg}, scale_range: [[1, 1, 0.85], [1, 1, 1.25]]}
    peg_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: peg}, mass_range: [0.02, 0.2]}
