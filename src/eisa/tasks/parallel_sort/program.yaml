program_id: parallel_sort
instruction: With both arms at once, put the red things into the red bin and the blue things into the blue one.
program:
  kind: parallel
  barrier: {kind: barrier, name: sorted}
  branches:
    - kind: sequence
      items:
        - {kind: invoke, call: {kind: pick, object: red_cube, resources: {primary: left}}}
        - {kind: invoke, call: {kind: place, object: red_cube, inside: red_bin}}
        - {kind: invoke, call: {kind: pick, object: red_can, resources: {primary: left}}}
        - {kind: invoke, call: {kind: place, object: red_can, inside: red_bin}}
    - kind: sequence
      items:
        - {kind: invoke, call: {kind: pick, object: blue_cube, resources: {primary: right}}}
        - {kind: invoke, call: {kind: place, object: blue_cube, inside: blue_bin}}
        - {kind: invoke, call: {kind: pick, object: blue_can, resources: {primary: right}}}
        - {kind: invoke, call: {kind: place, object: blue_can, inside: blue_bin}}
