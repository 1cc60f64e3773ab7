program_id: insert_peg
instruction: Insert the peg into the socket.
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: peg}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.insert, arguments: {target: socket}}}
