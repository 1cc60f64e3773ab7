program_id: plate_slide_side
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: puck_channel, target: {kind: target_ref, target: goal}, tolerance: 0.05}
