# The suite's goal is a quarter turn beyond the joint's stop, so this is refused.
program_id: lever_pull
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn, arguments: {target: lever, to: -1.57}}
