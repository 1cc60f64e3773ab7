program_id: drive_screw
instruction: Drive the screw home with the screwdriver.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: screwdriver}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.screw
        arguments: {tool: screwdriver, target: screw, pitch: 0.004, depth: 0.008}
