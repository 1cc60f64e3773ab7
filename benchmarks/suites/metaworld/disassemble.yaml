program_id: disassemble
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: RoundNut}}
    - kind: invoke
      call: {kind: registered, call_id: eisa.hold, arguments: {target: {kind: target_ref, target: goal}}}
