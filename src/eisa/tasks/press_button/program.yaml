program_id: press_button
instruction: Press the red button.
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: button}}
