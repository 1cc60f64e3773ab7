# Pairings that no executor could do, listed before the benchmark is run. Any other refusal counts as a failure.
impossible:
  - tasks: [carry_box, hand_over, parallel_sort]
    robots: [panda, panda_mobile, so101, spot, stretch, ur10, ur5e, xarm7]
    why: It has one arm, and the task takes two at once.
  - tasks:
      [carry_box, clear_clutter, drive_screw, fetch, find_and_pick, hand_over, hang_coat, hang_mug, insert_peg,
       lid_on_pot, over_the_wall, parallel_sort, pick_place, pour_water, repeated_pick_place, shelve, sort_into_bins,
       stack_bowls, stack_three, stand_bottle, wipe_table]
    robots: [t1]
    why: It has no gripper, and the task picks something up.
  - tasks: [fetch, hang_coat]
    robots: [aloha, dual_ur5e, panda, so101, ur10, ur5e, xarm7]
    why: It has no base, and the work is in two places over 3 m apart; the longest arm, the UR10's, reaches 1.46 m.
  - tasks: [drive_screw, wipe_table, press_button]
    robots: [so101]
    why: >-
      It is too weak. With a payload of 0.3 kg it may push with 5.9 N. The screw takes 10 N, the wiping 8 N, and the
      button's spring over 5.9 N on most seeds.
  - tasks: [pour_water]
    robots: [so101]
    why: It is too small. The tumbler is 54 to 57 mm wide, and the jaws take 51 mm.
  - tasks: [over_the_wall, find_and_pick]
    robots: [so101]
    why: >-
      It is too small. It reaches about 0.4 m from its shoulder, and the object lies up to 0.5 m from its base, beyond a
      wall 0.13 to 0.24 m high. It has no camera either.
  - tasks: [open_door, open_drawer, repeated_pick_place]
    robots: [so101]
    why: >-
      It is too small. This work is about 0.35 m or more from its base, where its hand can only point outward, and its
      five joints cannot turn that hand sideways. The door turns by 60 degrees or more, the drawer runs at up to
      40 degrees to the arm, and the cube's two poses lie 48 degrees to either side.
  - tasks: [repeated_pick_place]
    robots: [panda_mobile]
    why: It is too short. The cube is on the floor, 1.08 m from the shoulder at the nearest, and the arm reaches 0.85 m.
  - tasks: [find_and_pick]
    robots: [aloha, dual_ur5e]
    why: >-
      There is no room. The right arm's base is bolted 0.06 to 0.15 m from the hidden cube and 0.17 m behind the screen,
      so the cube lies against or under that base, and the UR5e's upper arm starts 23 mm deep in the screen.
  - tasks: [insert_peg]
    robots: [so101]
    why: It has no force control, and the peg has 0.25 mm to each wall of its hole.
  - tasks: [shelve]
    robots: [so101]
    why: It is too small. The shelf's front is 0.48 m or more from its shoulder, and it reaches about 0.4 m.
  - tasks: [stack_bowls]
    robots: [stretch]
    why: Its jaws open to 100 mm and a bowl is 112 mm or more across. Its pads meet at their heels before they touch a 3 mm wall.
