program_id: faucet_open
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn, arguments: {target: faucetBase, to: 1.5}}
