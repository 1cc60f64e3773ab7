program_id: tool_hang
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: frame_root}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: stand_root}}}
    - {kind: invoke, call: {kind: pick, object: tool_root}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.hang, arguments: {target: frame_root}}}
