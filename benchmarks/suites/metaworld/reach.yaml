program_id: reach
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.reach, arguments: {target: {kind: target_ref, target: goal}}}
