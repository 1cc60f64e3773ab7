program_id: stand_in_crate
instruction: Stand the bottle in the crate.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: bottle}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.stand, arguments: {target: crate, inside: true}}}
