# The tolerance is the suite's own. The goal is 0.112 m below the handle, which leaves 0.043 m as seen from above.
program_id: stick_pull
setup: {mount_offset_m: [0, 0, 0.1]}  # or the upper arm would meet the wall round the table
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: stick}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.pull_with
        arguments:
          {tool_part: stick_end, object: object, part: handle, target: {kind: target_ref, target: goal}, tolerance: 0.12,
           max_force: 15}
