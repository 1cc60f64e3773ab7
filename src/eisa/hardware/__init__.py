"""Level 5: the driver protocol, joint groups and end effectors, the safety supervisor, and the MuJoCo driver."""
