"""Seeded domain randomization: of colors, textures, the room, lights, shadows, cameras and distractors."""

from eisa.hardware.sim.randomization.decor import Decor, with_distractors
from eisa.hardware.sim.randomization.folders import AssetFolders
from eisa.hardware.sim.randomization.look import PLAIN, Look
from eisa.hardware.sim.randomization.sampling import sample_decor
from eisa.hardware.sim.randomization.settings import Randomization

__all__ = ["PLAIN", "AssetFolders", "Decor", "Look", "Randomization", "sample_decor", "with_distractors"]
