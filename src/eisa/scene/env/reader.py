"""From `env.yaml` and a seed to one particular scene."""

from functools import lru_cache
from pathlib import Path
from random import Random

from eisa._util.documents import PROGRAM_LIMITS, read_document, read_text
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.scene.draft import Draft
from eisa.scene.env.backdrop import Backdrop
from eisa.scene.env.pose_randomization import lay_out
from eisa.scene.env.schema import Environment
from eisa.scene.env.settle import settle
from eisa.scene.mjcf_start import RobotRoot


def read_env(file: Path, seed: int, robot_root: RobotRoot = None, loader_version: int = LOADER_VERSION) -> Draft:
    env = _parse(file, read_text(file, PROGRAM_LIMITS.size_bytes), loader_version)
    backdrop = Backdrop.load(env, robot_root)
    draft = lay_out(env, backdrop, Random(str(seed)))  # as text, or a seed and its negative would give one scene
    if settling := env.settling():
        settle(env, backdrop, settling, draft)
    draft.unused += env.unused()
    return draft


@lru_cache(maxsize=16)
def _parse(file: Path, text: str, loader_version: int) -> Environment:
    """Parsing YAML takes longer than all the rest, so it is done once for each text, not for each seed."""
    return Environment.parse(read_document(file), file, loader_version)
