program_id: lid_on_pot
instruction: Cover the pot with the lid.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: lid}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.cover, arguments: {target: pot}}}
