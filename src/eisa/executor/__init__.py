"""Level 4: admits action graphs, and carries them out in closed loop, one step at a time."""

from eisa.executor.admission import AdmissionResult, digests
from eisa.executor.capabilities import capability_profile
from eisa.executor.executor import Executor

__all__ = ["AdmissionResult", "Executor", "capability_profile", "digests"]
