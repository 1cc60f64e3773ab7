program_id: open_door
instruction: Swing the cupboard door open.
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.open, arguments: {target: door}}
