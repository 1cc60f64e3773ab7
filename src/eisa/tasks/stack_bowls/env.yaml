# Three bowls of about one size stand apart.
environment_id: stack_bowls
work_area: {init_pos: [0.5, 0, 0.75]}

simulation:
  background:
    - uid: table
      shape: {shape_type: Cube, size: [1.4, 1.2, 0.04]}
      init_pos: [0.4, 0, 0.73]
      color: [0.78, 0.64, 0.47]
  articulation:
    - uid: blue_bowl
      fpath: bowl.xml
      init_pos: [0.54, 0, 0.75]
      root_props: {fixed_base: false}
      color: [0.2, 0.4, 0.8]
    - uid: green_bowl
      fpath: bowl.xml
      init_pos: [0.45, -0.17, 0.75]
      root_props: {fixed_base: false}
      color: [0.25, 0.65, 0.35]
    - uid: red_bowl
      fpath: bowl.xml
      init_pos: [0.45, 0.17, 0.75]
      root_props: {fixed_base: false}
      color: [0.86, 0.22, 0.2]

env:
  events:
    blue_bowl_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: blue_bowl}
        position_range: [[-0.03, -0.03, 0], [0.03, 0.03, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    blue_bowl_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: blue_bowl}, scale_range: [1.0, 1.1]}
    green_bowl_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: green_bowl}
        position_range: [[-0.03, -0.03, 0], [0.03, 0.03, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    green_bowl_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: green_bowl}, scale_range: [0.95, 1.05]}
    red_bowl_pose:
      func: randomize_rigid_object_pose
      params:
        entity_cfg: {uid: red_bowl}
        position_range: [[-0.03, -0.03, 0], [0.03, 0.03, 0]]
        rotation_range: [[0, 0, -180], [0, 0, 180]]
        clearance: 0.02
    red_bowl_size:
      func: randomize_rigid_object_scale
      params: {entity_cfg: {uid: red_bowl}, scale_range: [0.9, 1.0]}
