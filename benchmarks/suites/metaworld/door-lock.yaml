program_id: door_lock
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn_on, arguments: {target: lock_link}}
