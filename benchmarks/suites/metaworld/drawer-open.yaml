program_id: drawer_open
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.open, arguments: {target: drawer}}
