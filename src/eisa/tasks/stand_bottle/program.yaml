program_id: stand_bottle
instruction: Stand the bottle up.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: bottle}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.stand, arguments: {target: table}}}
