"""A trace as messages in Foxglove's schemas, which Lichtblick draws in 3D and plots."""

from eisa.report.foxglove.recording import write_recording

__all__ = ["write_recording"]
