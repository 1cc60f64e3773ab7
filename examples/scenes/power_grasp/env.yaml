# A full drinks can, and a coaster to stand it on.
environment_id: power_grasp
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.1, 1.0, 0.04]}
      init_pos: [0.35, 0, 0.73]
      color: [0.78, 0.64, 0.47]
    - uid: coaster
      shape: {shape_type: Cylinder, radius: 0.05, height: 0.006}
      init_pos: [0.55, 0.12, 0.753]
      color: [0.95, 0.95, 0.93]
  rigid_object:
    - uid: can
      shape: {shape_type: Cylinder, radius: 0.033, height: 0.12}
      init_pos: [0.55, -0.12, 0.81]
      color: [0.86, 0.22, 0.2]

env:
  events:
    can_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: can}
        position_range: [[-0.05, -0.05, 0], [0.05, 0.05, 0]]
    can_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: can}, mass_range: [0.3, 0.4]}
