# This fails: the ball of the plug is 16 mm wider than its hole, and friction holds it with about 2,500 N.
program_id: peg_unplug_side
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: plug1}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}}}
