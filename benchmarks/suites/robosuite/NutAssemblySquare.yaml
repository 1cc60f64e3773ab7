program_id: nut_assembly_square
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: SquareNut_main}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: peg1}}}
