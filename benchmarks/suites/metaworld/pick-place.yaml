program_id: pick_place
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}}}
