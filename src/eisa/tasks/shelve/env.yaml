# A can stands on the table, and a shelf faces the robot to within 20 degrees.
environment_id: shelve
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
  articulation:
    - uid: shelf
      fpath: shelf.xml
      init_pos: [0.78, 0, 0.75]
  rigid_object:
    - uid: can
      shape: {shape_type: Cylinder, radius: 0.023, height: 0.1}
      init_pos: [0.45, -0.15, 0.8]
      color: [0.86, 0.22, 0.2]

env:
  events:
    shelf_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: shelf}
        position_range: [[-0.04, -0.06, 0], [0.04, 0.06, 0]]
        rotation_range: [[0, 0, -20], [0, 0, 20]]
    can_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: can}
        position_range: [[-0.07, -0.07, 0], [0.07, 0.07, 0]]
        clearance: 0.05
    can_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: can}, scale_range: [0.8, 1.2]}
    can_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: can}, mass_range: [0.05, 0.4]}
