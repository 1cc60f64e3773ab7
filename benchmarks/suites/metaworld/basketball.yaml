# No hand fits into the hoop beside the ball, so the tolerance is the suite's own, and the ball is held in its mouth.
program_id: basketball
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: bsktball}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}, tolerance: 0.08}}
