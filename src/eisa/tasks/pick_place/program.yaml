program_id: pick_place
instruction: Put the cube on the plate.
program:
  kind: segment
  name: cube_to_plate
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: cube}}
      - {kind: invoke, call: {kind: place, object: cube, on: plate}}
