# A mug stands with its handle any way. The rack is turned by up to 45 degrees to either side.
environment_id: hang_mug
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
  articulation:
    - uid: rack
      fpath: rack.xml
      init_pos: [0.6, 0.14, 0.75]
      init_rot: [0, 0, 45]
    - uid: mug
      fpath: mug.xml
      init_pos: [0.47, -0.13, 0.75]
      root_props: {fixed_base: false}

env:
  events:
    rack_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: rack}
        position_range: [[-0.04, -0.04, 0], [0.04, 0.04, 0]]
        rotation_range: [[0, 0, -45], [0, 0, 45]]
    mug_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: mug}
        position_range: [[-0.05, -0.05, 0], [0.05, 0.05, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    mug_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: mug}, scale_range: [0.85, 1.15]}
    mug_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: mug}, mass_range: [0.1, 0.35]}
