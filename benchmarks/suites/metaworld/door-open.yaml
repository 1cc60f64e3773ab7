program_id: door_open
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.open, arguments: {target: door_link}}
