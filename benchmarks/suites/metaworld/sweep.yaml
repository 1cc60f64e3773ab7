program_id: sweep
setup: {mount_offset_m: [0, 0, 0.1]}  # or the upper arm would meet the wall round the table
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: obj, target: {kind: target_ref, target: goal}, tolerance: 0.04}
