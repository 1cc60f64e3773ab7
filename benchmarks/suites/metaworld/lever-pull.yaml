program_id: lever_pull
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn, arguments: {target: lever, to: 1.55}}
