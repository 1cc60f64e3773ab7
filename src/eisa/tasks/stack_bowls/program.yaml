program_id: stack_bowls
instruction: Put the green bowl in the blue bowl, and the red bowl in the green bowl.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: green_bowl}}
    - {kind: invoke, call: {kind: place, object: green_bowl, inside: blue_bowl}}
    - {kind: invoke, call: {kind: pick, object: red_bowl}}
    - {kind: invoke, call: {kind: place, object: red_bowl, inside: green_bowl}}
