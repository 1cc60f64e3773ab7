program_id: handle_press_side
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: handle_link, min_force: 5, max_force: 20}}
