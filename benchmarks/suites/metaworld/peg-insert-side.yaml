program_id: peg_insert_side
setup: {robot: ur5e}  # which carries it straight; the suite gives the peg so much inertia that no arm can turn it
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: peg}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: box, depth: 0.09}}}
