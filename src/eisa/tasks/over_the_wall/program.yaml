program_id: over_the_wall
instruction: Carry the block over the wall and put it into the tray.
program:
  kind: segment
  name: block_to_tray
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: block}}
      - {kind: invoke, call: {kind: place, object: block, inside: tray}}
  post:
    - {kind: wait_stable, entity: block}
  validators:
    - kind: object_relative_position
      object: block
      reference: tray
      position_tolerance: [0.08, 0.08, null]
      reference_frame: parent
