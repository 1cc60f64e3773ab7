"""The driver `robosuite`: a robosuite or LIBERO environment, which runs in a Python of its own."""
