# VisualCan_main is the see-through can with which the suite shows the goal.
program_id: pick_place_can
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: Can_main}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.set_down
        arguments: {target: bin2, inside: true, reference: VisualCan_main, offset: [0, 0, 0]}
