# Three small things stand among three tall ones, as little as 3 mm apart. The bin takes them only side by side.
environment_id: clear_clutter
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.1, 1.0, 0.04]}
      init_pos: [0.35, 0, 0.73]
      color: [0.78, 0.64, 0.47]
    - uid: table_stand
      shape: {shape_type: Cube, size: [0.7, 0.5, 0.71]}
      init_pos: [0.35, 0, 0.355]
      color: [0.27, 0.29, 0.33]
    - uid: bin
      shape: {shape_type: Bin, size: [0.11, 0.1, 0.02]}
      init_pos: [0.5, 0.13, 0.76]
      color: [0.5, 0.64, 0.9]
  rigid_object:
    - uid: cube
      shape: {shape_type: Cube, size: [0.03, 0.03, 0.03]}
      init_pos: [0.47, -0.08, 0.765]
      color: [0.86, 0.22, 0.2]
    - uid: can
      shape: {shape_type: Cylinder, radius: 0.016, height: 0.04}
      init_pos: [0.52, -0.08, 0.77]
      color: [0.2, 0.42, 0.85]
    - uid: bar
      shape: {shape_type: Cube, size: [0.05, 0.024, 0.026]}
      init_pos: [0.495, -0.125, 0.763]
      color: [0.95, 0.75, 0.2]
    - uid: bottle
      shape: {shape_type: Cylinder, radius: 0.016, height: 0.1}
      init_pos: [0.495, -0.04, 0.8]
      color: [0.3, 0.6, 0.4]
    - uid: carton
      shape: {shape_type: Cube, size: [0.03, 0.036, 0.08]}
      init_pos: [0.43, -0.1, 0.79]
      color: [0.85, 0.85, 0.8]
    - uid: jar
      shape: {shape_type: Cylinder, radius: 0.018, height: 0.065}
      init_pos: [0.56, -0.105, 0.7825]
      color: [0.55, 0.4, 0.65]

env:
  events:
    bin_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: bin}
        position_range: [[-0.03, -0.01, 0], [0.03, 0.01, 0]]
        rotation_range: [[0, 0, -20], [0, 0, 20]]
    cube_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: cube}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.003
    cube_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: cube}, scale_range: [0.85, 1.15]}
    cube_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: cube}, mass_range: [0.02, 0.1]}
    can_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: can}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        clearance: 0.003
    can_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: can}, scale_range: [0.85, 1.15]}
    can_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: can}, mass_range: [0.02, 0.1]}
    bar_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: bar}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.003
    bar_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: bar}, scale_range: [0.85, 1.15]}
    bar_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: bar}, mass_range: [0.02, 0.1]}
    bottle_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: bottle}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        clearance: 0.003
    bottle_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: bottle}, scale_range: [0.85, 1.15]}
    bottle_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: bottle}, mass_range: [0.05, 0.15]}
    carton_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: carton}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.003
    carton_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: carton}, scale_range: [0.85, 1.15]}
    carton_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: carton}, mass_range: [0.05, 0.15]}
    jar_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: jar}
        position_range: [[-0.015, -0.015, 0], [0.015, 0.015, 0]]
        clearance: 0.003
    jar_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: jar}, scale_range: [0.85, 1.15]}
    jar_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: jar}, mass_range: [0.05, 0.15]}
