"""What it takes to let a learned policy move the robot: its vectors, its safety filter, and its place in an opcode."""
