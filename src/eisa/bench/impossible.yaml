# Pairings that no executor could do, listed before the benchmark is run. Any other refusal counts as a failure.
impossible:
  - tasks: [hand_over, parallel_sort]
    robots: [panda, panda_mobile, so101, stretch, ur10, ur5e, xarm7]
    why: It has one arm, and the task takes two at once.
  - tasks: [fetch, hang_coat]
    robots: [aloha, dual_ur5e, panda, so101, ur10, ur5e, xarm7]
    why: It has no base, and the work is in two places over 2 m apart; the longest arm, the UR10's, reaches 1.46 m.
