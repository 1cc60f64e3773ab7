program_id: shelve
instruction: Put the can on the shelf.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: can}}
    - {kind: invoke, call: {kind: place, object: can, on: shelf/board}}
