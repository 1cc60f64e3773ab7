"""Level 5: the driver protocol, and the MuJoCo driver."""
