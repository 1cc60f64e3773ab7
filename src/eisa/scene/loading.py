"""From a scene file of either kind to a `Scene`."""

from dataclasses import dataclass, replace
from pathlib import Path

import mujoco

from eisa.geometry.transform import Transform
from eisa.isa.world import Manifest
from eisa.scene.contacts import make_touchable
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import describe, name_entities
from eisa.scene.env import read_env
from eisa.scene.ground import add_ground, ground_height_m
from eisa.scene.heights import height_ranges
from eisa.scene.keyframes import refuse_start_outside_limits, start_from_keyframe
from eisa.scene.mjcf import read_mjcf
from eisa.scene.regions import MOUNT_SITE
from eisa.scene.support import refuse_unsupported
from eisa.scene.unused import set_aside

ENV_SUFFIXES = (".yaml", ".yml", ".json")
GROUND_DEPTH_M = 0.75


@dataclass(frozen=True, eq=False)
class Scene:
    """A world without a robot. Copy `spec` before changing it.

    The robot's base stands at `mount`; failing that, so that its declared working area lands on `work_area`.
    `unused` lists the settings that were accepted and have no effect.
    """

    spec: mujoco.MjSpec
    initial_joint_positions: dict[str, float]
    manifest: Manifest
    mount: Transform | None
    work_area: Transform | None
    unused: tuple[str, ...]
    file: Path

    def rebuilt(self, spec: mujoco.MjSpec) -> "Scene":
        """This scene with a copy of its spec that has gained bodies without joints."""
        manifest = describe(self.manifest.scene_id, *compile_spec(spec, self.file))
        return replace(self, spec=spec, manifest=manifest)


def load_scene(path: Path, seed: int = 0) -> Scene:
    """Reads `env.yaml` if the name ends in .yaml, .yml or .json, and otherwise MJCF, which has no use for the seed."""
    file = Path(path)
    if file.suffix.lower() in ENV_SUFFIXES:
        return _finish(read_env(file, seed))
    draft = read_mjcf(file)
    start_from_keyframe(draft)
    set_aside(draft)
    return _finish(draft)


def _finish(draft: Draft) -> Scene:
    make_touchable(draft)
    name_entities(draft.spec)
    model, data = draft.compile()
    refuse_unsupported(draft, model)
    refuse_start_outside_limits(draft, model)
    draft.announce_notes()
    if ground_height_m(model, data) is None:
        lows, _ = height_ranges(model, data)
        add_ground(draft.spec, min(lows.tolist(), default=0) - GROUND_DEPTH_M)
        model, data = draft.compile()
    mount = draft.mount
    if (site := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, MOUNT_SITE)) >= 0:
        mount = Transform(data.site_xpos[site].copy(), data.site_xmat[site].reshape(3, 3).copy())
    manifest = describe(draft.scene_id, model, data)
    joints = [joint.name for entity in manifest.entities for joint in entity.joints]
    positions = {name: float(model.joint(name).qpos0[0]) for name in joints} | draft.joint_positions
    return Scene(draft.spec, positions, manifest, mount, draft.work_area, tuple(draft.unused), draft.file)
