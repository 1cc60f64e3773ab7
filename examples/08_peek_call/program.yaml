program_id: peek
program:
  kind: invoke
  call: {kind: registered, call_id: example.peek, arguments: {target: drawer, amount: 0.4}}
