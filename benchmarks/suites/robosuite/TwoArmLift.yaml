setup: {robot: own}  # the suite's two Pandas, as the scene's file has them
program_id: two_arm_lift
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: pot_root}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: table, offset: [0, 0, 0.25]}}
