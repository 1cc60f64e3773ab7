# The hand cannot follow the block into the hole. With more force allowed it goes faster, and the block lands further in.
program_id: sweep_into
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: obj, target: {kind: target_ref, target: goal}, tolerance: 0.05, max_force: 60}
