"""Infers what a body with slides or hinges is, where it is held, and where its joint is shut."""

from eisa.scene.mechanisms.manifest_entry import describe_mechanism

__all__ = ["describe_mechanism"]
