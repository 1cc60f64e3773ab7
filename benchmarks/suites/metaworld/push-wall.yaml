program_id: push_wall
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: obj, target: {kind: target_ref, target: goal}, tolerance: 0.04}
