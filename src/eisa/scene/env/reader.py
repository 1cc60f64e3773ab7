"""From `env.yaml` and a seed to one particular scene, laid out and settled."""

from functools import lru_cache
from pathlib import Path
from random import Random

import mujoco
import numpy as np

from eisa._util.documents import PROGRAM_LIMITS, read_document, read_text
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code
from eisa.scene.draft import Draft
from eisa.scene.env.base_scene import BaseScene
from eisa.scene.env.events import Settling
from eisa.scene.env.pose_randomization import lay_out
from eisa.scene.env.posed_scene import PosedScene
from eisa.scene.env.schema import Environment
from eisa.scene.mjcf import RobotRoot

STEP_S = 0.01  # the unit of `max_steps`
CONTACT_SOLREF = (0.004, 1.0)  # as stiff as in a run, so that nothing starts sunk into its support
REST_M_S = 0.005
REST_RAD_S = 0.05
STEPS_AT_REST = 5


def read_env(file: Path, seed: int, robot_root: RobotRoot = None, loader_version: int = LOADER_VERSION) -> Draft:
    """Builds the scene that a seed gives for an `env.yaml`."""
    env = _parse(file, read_text(file, PROGRAM_LIMITS.size_bytes), loader_version)
    base_scene = BaseScene.load(env, robot_root)
    draft = lay_out(env, base_scene, Random(str(seed)))  # as text, or a seed and its negative would give one scene
    if settling := env.settling():
        _settle(env, base_scene, settling, draft)
    draft.unused += env.unused()
    return draft


@lru_cache(maxsize=16)
def _parse(file: Path, text: str, loader_version: int) -> Environment:
    """Parses once for each text, not for each seed, since YAML takes longer than all the rest."""
    return Environment.parse(read_document(file), file, loader_version)


def _settle(env: Environment, base_scene: BaseScene | None, settling: Settling, draft: Draft) -> None:
    """Lets objects that were written in the air fall, and makes where they come to rest their start."""
    posed = PosedScene(draft, env.items, base_scene)
    model = posed.model
    model.geom_solref[:] = CONTACT_SOLREF
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    model.opt.fricmix = mujoco.mjtFricMix.mjFRICMIX_MIN
    joints = {uid: posed.data.joint(model.body_jntadr[posed.bodies[uid]]) for uid in posed.free}
    limits = np.repeat([REST_M_S, REST_RAD_S], 3)
    calm = 0
    restless = []
    for _ in range(settling.max_steps):
        mujoco.mj_step(model, posed.data, round(STEP_S / model.opt.timestep))
        restless = [uid for uid, joint in joints.items() if (np.abs(joint.qvel) > limits).any()]
        calm = 0 if restless else calm + 1
        if calm == STEPS_AT_REST:
            break
    if restless and settling.timeout_behavior == "raise":
        cause = f"{restless[0]!r} still moves after {settling.max_steps} steps; raise max_steps, or start it at rest"
        raise env.error(restless[0], (), cause, Code.SCENE)
    draft.move({uid: Transform.from_wxyz(joint.qpos[:3], joint.qpos[3:]) for uid, joint in joints.items()})
