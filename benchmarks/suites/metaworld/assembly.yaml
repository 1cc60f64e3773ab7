program_id: assembly
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: RoundNut}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: peg}}}
