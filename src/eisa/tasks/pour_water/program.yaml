program_id: pour_water
instruction: Pour the beads, which stand for water, from the tumbler into the cup.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: tumbler}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.pour
        arguments: {object: tumbler, target: cup}
    - {kind: invoke, call: {kind: place, object: tumbler, on: coaster}}
