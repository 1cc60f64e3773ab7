program_id: hammer
setup: {mount_offset_m: [0, 0, 0.1]}  # or the upper arm would meet the wall round the table
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: hammerbody}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.strike, arguments: {target: nail_link}}}
