program_id: stack
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: cubeA_main}}
    - {kind: invoke, call: {kind: place, object: cubeA_main, on: cubeB_main}}
