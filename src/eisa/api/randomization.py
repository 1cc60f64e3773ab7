"""What a run's options and its scene say that a seed may vary."""

from dataclasses import replace

import mujoco

from eisa.api.config import RunConfig
from eisa.api.workcell import Workcell
from eisa.hardware.sim.randomization import AssetFolders, Look, Randomization
from eisa.isa.errors import Code, InputError
from eisa.scene import Scene
from eisa.tasks import bundled_tasks


def randomized(workcell: Workcell, options: RunConfig, *, vary: bool) -> Workcell:
    """The workcell with its scene's usual randomization if it is to `vary`, or else none, as the options change it."""
    asked = [*["textures"] * bool(options.textures), *["distractors"] * bool(options.distractor_meshes)]
    randomization = Randomization()
    if vary and not workcell.driver:
        bundled = workcell.spec.scene in bundled_tasks()
        randomization = Randomization.usual(bundled=bundled, textured=_is_textured(workcell.scene))
    randomization = randomization.changed([*asked, *options.randomize])
    if workcell.driver and randomization != Randomization():
        cause = f"randomization needs the built-in simulator, not the driver {workcell.driver!r}"
        raise InputError(cause, code=Code.FEATURE)
    folders = AssetFolders.list(options.textures, options.distractor_meshes)
    look = Look(seed=workcell.spec.seed, randomization=randomization)
    return replace(workcell, vary=vary, look=look, folders=folders)


def _is_textured(scene: Scene) -> bool:
    return any(int(texture.type) != int(mujoco.mjtTexture.mjTEXTURE_SKYBOX) for texture in scene.spec.textures)
