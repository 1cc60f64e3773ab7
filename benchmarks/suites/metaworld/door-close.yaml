program_id: door_close
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.close, arguments: {target: door_link}}
