program_id: push_to_goal
instruction: Push the box onto the green spot.
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.push, arguments: {object: box, target: goal}}
