program_id: bin_picking
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - {kind: invoke, call: {kind: place, object: obj, inside: bin_goal}}
