program_id: carry_box
instruction: Carry the box to the desk.
program:
  kind: segment
  name: carry_the_box
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: box}}
      - {kind: invoke, call: {kind: place, object: box, on: desk}}
  validators:
    - {kind: object_upright, object: box, maximum_tilt_degrees: 10}
