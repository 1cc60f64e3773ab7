program_id: box_close
program:
  kind: sequence
  items:
    - {kind: invoke, call: {kind: pick, object: boxbodytop}}
    - {kind: invoke, call: {kind: registered, call_id: eisa.cover, arguments: {target: boxbody}}}
