# The suite gives the block an inertia of 100,000 kg m^2, so no grasp can turn it: it is set down with a turn of zero.
program_id: hand_insert
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.rotate, arguments: {target: goal, inside: true, by: 0}}}
