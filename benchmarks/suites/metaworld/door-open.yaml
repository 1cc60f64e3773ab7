# From 75 degrees on the door binds on its hinge, and the suite's goal lies at 80. A grasp would slip at that force.
program_id: door_open
program:
  kind: sequence
  items:
    - kind: invoke
      call: {kind: registered, call_id: eisa.open, arguments: {target: door_link, amount: 0.6}}
    - kind: invoke
      call:
        kind: registered
        call_id: eisa.open
        arguments: {target: door_link, amount: 0.71, grasp: false, max_force: 250, hold: true}
