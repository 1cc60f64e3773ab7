"""Level 5: the driver protocol, the safety supervisor, and the MuJoCo driver."""
