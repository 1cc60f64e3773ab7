"""Level 4: kinematics, collision, paths, grasps and places to set things down. It knows no opcode."""
