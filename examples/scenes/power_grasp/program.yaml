program_id: power_grasp
instruction: Stand the can on the coaster.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: can, intent: power}}
    - {kind: invoke, call: {kind: place, object: can, on: coaster}}
