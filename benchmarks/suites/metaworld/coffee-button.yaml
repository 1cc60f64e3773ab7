program_id: coffee_button
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: cmbutton}}
