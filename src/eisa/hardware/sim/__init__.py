"""The simulated robot's actuators, sensors and cameras, and the disturbances that act on it."""
