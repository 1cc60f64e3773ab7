# The slides end at x = -0.2 m and y = 0.6 m. Most goals lie further than the tolerance, which is the suite's, past that.
program_id: plate_slide_side
program:
  kind: invoke
  call:
    kind: registered
    call_id: eisa.push
    arguments: {object: puck_channel, target: {kind: target_ref, target: goal}, tolerance: 0.07}
