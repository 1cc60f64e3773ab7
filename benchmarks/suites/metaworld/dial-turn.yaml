program_id: dial_turn
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn, arguments: {target: dial, to: 2.0}}
