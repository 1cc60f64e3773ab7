program_id: button_press_topdown
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: button}}
