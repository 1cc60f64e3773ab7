program_id: coffee_pull
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - {kind: invoke, call: {kind: place, object: obj, at: {kind: target_ref, target: goal}}}
