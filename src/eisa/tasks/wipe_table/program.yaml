program_id: wipe_table
instruction: Wipe the middle of the tray table with the sponge.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: sponge}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.wipe
        arguments: {tool: sponge, target: tray_table, region: {size: [0.16, 0.12]}, force: 8}
    - {kind: invoke, call: {kind: place, object: sponge, on: dish}}
