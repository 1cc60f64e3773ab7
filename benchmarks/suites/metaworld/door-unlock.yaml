# It would sink under its own weight.
program_id: door_unlock
program:
  kind: invoke
  call: {kind: registered, call_id: eisa.turn_off, arguments: {target: lock_link, hold: true}}
