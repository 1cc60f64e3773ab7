program_id: hammer
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: hammerbody}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.strike, arguments: {target: nail_link}}}
