# It would sink under its own weight.
program_id: handle_pull_side
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.close, arguments: {target: handle_link, hold: true}}
