"""Level 4: admits action graphs, and carries them out in closed loop, one step at a time."""

from eisa.executor.capabilities import capability_profile
from eisa.executor.executor import Executor
from eisa.executor.review import Review, digests

__all__ = ["Executor", "Review", "capability_profile", "digests"]
