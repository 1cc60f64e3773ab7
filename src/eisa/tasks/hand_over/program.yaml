program_id: hand_over
instruction: Pass the can from one hand to the other, and stand it on the plate.
program:
  kind: segment
  name: pass_the_can
  steps: {kind: invoke, call: {kind: hand_over, object: can, on: plate}}
  validators:
    - {kind: object_upright, object: can, maximum_tilt_degrees: 10}
