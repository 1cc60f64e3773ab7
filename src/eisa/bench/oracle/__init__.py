"""The benchmark's independent judge. It replays the physics record and shares no code with the executor."""
