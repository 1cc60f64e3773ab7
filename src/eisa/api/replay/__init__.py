"""`eisa.replay`: the two replays of A.13, each of a trace that has been verified first."""

from eisa.api.replay.load import Replayed, replay

__all__ = ["Replayed", "replay"]
