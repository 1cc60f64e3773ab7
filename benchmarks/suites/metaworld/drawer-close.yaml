program_id: drawer_close
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.close, arguments: {target: drawer}}
