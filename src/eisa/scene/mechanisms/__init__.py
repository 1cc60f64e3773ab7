"""Infers what a body with slides or hinges is, where it is held, where its joint is shut, and what latches it."""

from eisa.scene.mechanisms.latches import with_latches
from eisa.scene.mechanisms.manifest_entry import describe_mechanism

__all__ = ["describe_mechanism", "with_latches"]
