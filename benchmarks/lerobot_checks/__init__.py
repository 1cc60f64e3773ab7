"""Checks against LeRobot itself, and Stable-Baselines3. `make test-lerobot` installs them and runs this."""
