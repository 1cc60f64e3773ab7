"""The source files of a scene or a robot: which they are, their fingerprint, and copies that stand alone."""

from eisa.deployment.sources.assets import ASSETS, Assets
from eisa.deployment.sources.dependencies import Sources, fingerprint
from eisa.deployment.sources.snapshot import Snapshot

__all__ = ["ASSETS", "Assets", "Snapshot", "Sources", "fingerprint"]
