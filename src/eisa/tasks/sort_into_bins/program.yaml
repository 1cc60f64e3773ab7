program_id: sort_into_bins
instruction: Put a cube, a can and a ball each into the bin of its colour.
program:
  kind: sequence
  items:
    - kind: segment
      name: sort_cube
      steps:
        kind: sequence
        items:
          - {kind: invoke, call: {kind: pick, object: red_cube}}
          - {kind: invoke, call: {kind: place, object: red_cube, inside: red_bin}}
      post:
        - {kind: wait_stable, entity: red_cube}
      validators:
        - kind: object_relative_position
          object: red_cube
          reference: red_bin
          position_tolerance: [0.056, 0.051, null]
          reference_frame: parent
    - kind: segment
      name: sort_can
      steps:
        kind: sequence
        items:
          - {kind: invoke, call: {kind: pick, object: blue_can}}
          - {kind: invoke, call: {kind: place, object: blue_can, inside: blue_bin}}
      post:
        - {kind: wait_stable, entity: blue_can}
      validators:
        - kind: object_relative_position
          object: blue_can
          reference: blue_bin
          position_tolerance: [0.056, 0.051, null]
          reference_frame: parent
    - kind: segment
      name: sort_ball
      steps:
        kind: sequence
        items:
          - {kind: invoke, call: {kind: pick, object: red_ball}}
          - {kind: invoke, call: {kind: place, object: red_ball, inside: red_bin}}
      post:
        - {kind: wait_stable, entity: red_ball}
      validators:
        - kind: object_relative_position
          object: red_ball
          reference: red_bin
          position_tolerance: [0.056, 0.051, null]
          reference_frame: parent
