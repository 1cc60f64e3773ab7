# The suite's goal lies 3 mm beyond the button's stop, which is soft.
program_id: button_press_wall
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: button, min_force: 5, max_force: 20}}
