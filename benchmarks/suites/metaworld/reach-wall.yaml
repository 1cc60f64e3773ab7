program_id: reach_wall
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.reach, arguments: {target: {kind: target_ref, target: goal}}}
