program_id: pick_out_of_hole
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: obj}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}}}
