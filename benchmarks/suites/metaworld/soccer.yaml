# The ball has no rolling friction. It rolls through the goal, and stops in the net 0.071 m from it.
program_id: soccer
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: soccer_ball, target: {kind: target_ref, target: goal}, tolerance: 0.08}
