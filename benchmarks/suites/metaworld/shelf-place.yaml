program_id: shelf_place
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - {kind: invoke, call: {kind: place, object: obj, at: {kind: target_ref, target: goal}}}
