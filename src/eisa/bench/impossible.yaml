impossible:
  - tasks: [hand_over]
    robots: [panda]
    why: one arm
