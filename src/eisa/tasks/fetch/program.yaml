program_id: fetch
instruction: Fetch the can from the kitchen table, and stand it on the desk in the next room.
program:
  kind: segment
  name: fetch_the_can
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: can}}
      - {kind: invoke, call: {kind: place, object: can, on: desk}}
  validators:
    - {kind: object_upright, object: can, maximum_tilt_degrees: 10}
