"""The benchmark's independent oracle. It replays the physics record and shares no code with the executor."""
