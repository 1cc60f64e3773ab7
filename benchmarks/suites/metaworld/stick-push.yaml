# The goal is 0.132 m above the thermos's origin, so this tolerance leaves 0.047 m as seen from above.
program_id: stick_push
setup: {mount_offset_m: [0, 0, 0.1]}  # or the upper arm would meet the wall round the table
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: stick}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.push_with
        arguments: {object: object, target: {kind: target_ref, target: goal}, tolerance: 0.14}
