program_id: peg_insert_side
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: peg}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: box, depth: 0.09}}}
