# VisualCan_main is the see-through can with which the suite shows the goal.
program_id: pick_place_can
setup: {mount_offset_m: [0.05, 0.15, 0]}  # from where the suite has it, the goal is at the end of its reach
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: Can_main}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.set_down
        arguments: {target: bin2, inside: true, reference: VisualCan_main, offset: [0, 0, 0]}
