# The box is wider than any gripper opens, whichever way it is taken. Two fixed arms stand on the two posts, and a
# mobile robot walks up to the stand and then round to the desk.
environment_id: carry_box
work_area: {init_pos: [0, 0, 0.75]}

simulation:
  background:
    - uid: left_post
      shape: {shape_type: Cube, size: [0.22, 0.3, 0.75]}
      init_pos: [0, 0.52, 0.375]
      color: [0.27, 0.29, 0.33]
    - uid: right_post
      shape: {shape_type: Cube, size: [0.22, 0.3, 0.75]}
      init_pos: [0, -0.52, 0.375]
      color: [0.27, 0.29, 0.33]
    - uid: stand
      shape: {shape_type: Cube, size: [0.24, 0.34, 0.82]}
      init_pos: [-0.17, 0, 0.41]
      color: [0.55, 0.57, 0.6]
    - uid: desk
      shape: {shape_type: Cube, size: [0.28, 0.4, 0.86]}
      init_pos: [0.17, 0, 0.43]
      color: [0.78, 0.64, 0.47]
  rigid_object:
    - uid: box
      shape: {shape_type: Cube, size: [0.16, 0.22, 0.15]}
      init_pos: [-0.17, 0, 0.895]
      color: [0.72, 0.5, 0.26]
      attrs: {material_props: {static_friction: 0.8, dynamic_friction: 0.8}}

env:
  events:
    box_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: box}
        position_range: [[-0.02, -0.04, 0], [0.02, 0.04, 0]]
        rotation_range: [[0, 0, -20], [0, 0, 20]]
    box_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: box}, scale_range: [[0.85, 0.85, 0.85], [1.15, 1.15, 1.15]]}
    box_mass:
      func: randomize_rigid_object_mass
      params: {entity_cfg: {uid: box}, mass_range: [0.4, 0.9]}
    desk_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: desk}
        position_range: [[0, -0.04, -0.05], [0.03, 0.04, 0]]
        rotation_range: [[0, 0, -12], [0, 0, 12]]
