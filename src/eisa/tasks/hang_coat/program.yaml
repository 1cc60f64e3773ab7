program_id: hang_coat
instruction: Take the coat from the sofa, carry it across the room, and hang it on the rack.
program:
  kind: segment
  name: coat_to_rack
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: coat}}
      - {kind: invoke, call: {kind: registered, call_id: eisa.hang, arguments: {target: rack}}}
