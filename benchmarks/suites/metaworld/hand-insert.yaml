program_id: hand_insert
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - {kind: invoke, call: {kind: place, object: obj, inside: goal}}
