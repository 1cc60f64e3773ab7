"""Running a learned policy on the robot: its observation and action spaces, its safety filter and its execution."""
