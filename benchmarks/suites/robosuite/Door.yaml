program_id: door
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.open, arguments: {target: Door_door}}
