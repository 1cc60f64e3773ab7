program_id: window_close
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.close, arguments: {target: window}}
