# The ball is carried. It has no rolling friction, so a push is one straight shot, and a post is often in the way of that.
program_id: soccer
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: soccer_ball}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}, tolerance: 0.06}}
