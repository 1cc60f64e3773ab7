program_id: find_and_pick
instruction: Find the hidden cube, and put it on the plate.
program:
  kind: segment
  name: hidden_cube_to_plate
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: registered, call_id: eisa.scan, arguments: {target: cube}}}
      - {kind: invoke, call: {kind: pick, object: cube}}
      - {kind: invoke, call: {kind: place, object: cube, on: plate}}
