"""The version of the rules by which scene and robot files become a simulated model.

A trace or a dataset records it, and is opened again under that version, so that it gets the model that it was made
in. A change that gives the same files another model needs a new version, and must not apply under an older one.

1. That of eisa 0.1.0, which did not record it.
2. Scenes gain keyframes, concave meshes, visuals and their own robots, and all that is solid in them is solid to the
   robot. Robots gain locked joints, soft limits, geared servos and the scenes' mesh loader.
3. In a scene, an OBJ mesh that MJCF gives no color has its own materials, and a URDF's visuals have their textures.
"""

from typing import Annotated

from pydantic import AfterValidator

LOADER_VERSION = 3
UNRECORDED_LOADER_VERSION = 1


def _check_known(version: int) -> int:
    if not 1 <= version <= LOADER_VERSION:
        raise ValueError(f"the loader version is {version}, and this eisa knows 1 to {LOADER_VERSION}; upgrade eisa")
    return version


LoaderVersion = Annotated[int, AfterValidator(_check_known)]
