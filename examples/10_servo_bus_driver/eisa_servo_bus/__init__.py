"""A plug-in driver for an arm that reports joint positions and nothing else."""

from eisa_servo_bus.driver import ServoBusDriver, connect

__all__ = ["ServoBusDriver", "connect"]
