program_id: stack_three
instruction: Stack the green cube on the blue one, and the red cube on top.
program:
  kind: sequence
  items:
    - kind: segment
      name: second_storey
      steps:
        kind: sequence
        items:
          - {kind: invoke, call: {kind: pick, object: green_cube}}
          - {kind: invoke, call: {kind: place, object: green_cube, on: blue_cube}}
      post:
        - {kind: wait_stable, entity: green_cube}
      validators:
        - kind: object_relative_position
          object: green_cube
          reference: blue_cube
          position_tolerance: [0.012, 0.012, null]
    - kind: segment
      name: third_storey
      steps:
        kind: sequence
        items:
          - {kind: invoke, call: {kind: pick, object: red_cube}}
          - {kind: invoke, call: {kind: place, object: red_cube, on: green_cube}}
      post:
        - {kind: wait_stable, entity: red_cube}
      validators:
        - kind: object_relative_position
          object: red_cube
          reference: green_cube
          position_tolerance: [0.012, 0.012, null]
        - kind: object_relative_position
          object: green_cube
          reference: blue_cube
          position_tolerance: [0.012, 0.012, null]
