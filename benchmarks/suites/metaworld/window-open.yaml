program_id: window_open
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.open, arguments: {target: window}}
