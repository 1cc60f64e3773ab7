# The button meets its housing after 68 mm, and the suite's goal lies at 69 mm.
program_id: button_press_topdown_wall
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.press, arguments: {target: button, min_force: 5, max_force: 20}}
