program_id: clear_clutter
instruction: Put the cube, the can and the bar in the bin, and move what hems them in.
may_set_aside: true
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: cube}}
    - {kind: invoke, call: {kind: place, object: cube, inside: bin}}
    - {kind: invoke, call: {kind: pick, object: can}}
    - {kind: invoke, call: {kind: place, object: can, inside: bin}}
    - {kind: invoke, call: {kind: pick, object: bar}}
    - {kind: invoke, call: {kind: place, object: bar, inside: bin}}
