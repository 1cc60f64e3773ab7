"""Demonstrations as LeRobot datasets: collecting, rendering, cutting and replaying them."""
