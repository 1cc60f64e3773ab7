program_id: hang_mug
instruction: Hang the mug on the rack.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: mug}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.hang, arguments: {target: rack}}}
