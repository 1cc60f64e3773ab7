"""Kinematics, collision, paths, grasps and places to set things down. It knows no opcode."""
