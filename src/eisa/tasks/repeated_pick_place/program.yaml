program_id: repeated_cube_pick_place
instruction: Carry the cube to and fro three times, and let it drop each time.
targets:
  drop_pose:
    kind: cyclic_pose
    values:
      - {position: [-0.4, 0.48, 0.1], quaternion_xyzw: [0, 0, 0, 1]}
      - {position: [-0.42, -0.08, 0.1], quaternion_xyzw: [0, 0, 0, 1]}
  landing:
    kind: cyclic_pose
    values:
      - {position: [-0.4, 0.48, 0.025], quaternion_xyzw: [0, 0, 0, 1]}
      - {position: [-0.42, -0.08, 0.025], quaternion_xyzw: [0, 0, 0, 1]}
program:
  kind: repeat
  count: 3
  body:
    kind: segment
    name: move_cube
    steps:
      kind: sequence
      items:
        - {kind: invoke, call: {kind: pick, object: cube}}
        - {kind: invoke, call: {kind: place, object: cube, at: {kind: target_ref, target: drop_pose}}}
    post:
      - {kind: wait_stable, entity: cube}
    validators:
      - {kind: object_near_target, object: cube, target: landing, position_tolerance: 0.04}
