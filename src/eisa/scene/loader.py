"""From a scene file of either kind to a `Scene`."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import mujoco

from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.geometry.transform import Transform
from eisa.isa.world import Manifest
from eisa.scene.contacts import make_touchable
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import describe, name_entities
from eisa.scene.env import read_env
from eisa.scene.ground import add_ground, ground_height_m
from eisa.scene.keyframes import refuse_start_outside_limits
from eisa.scene.mjcf import RobotRoot, open_mjcf
from eisa.scene.own_robot import OwnRobot
from eisa.scene.regions import MOUNT_SITE
from eisa.scene.shapes import height_ranges
from eisa.scene.spec_edits import without_visuals
from eisa.scene.validation import refuse_unsupported

ENV_SUFFIXES = (".yaml", ".yml", ".json")
GROUND_DEPTH_M = 0.75
HEAVY_BYTES = 16 * 2**20  # a larger model is simulated without its visuals


@dataclass(frozen=True, eq=False)
class Scene:
    """A world without a robot. Copy `spec` before changing it.

    The robot's base stands at `mount`; failing that, so that its declared working area lands on `work_area`.
    `unused` lists the settings that were accepted and have no effect. `physics_spec` is `spec` without its visuals,
    if those are heavy. `own_robot` is the one that the file held, and `robot_posture` where the arm's joints start,
    if not at its home. `lowest_m` is the height of its lowest point, if it had no ground and was given one.
    """

    spec: mujoco.MjSpec
    initial_joint_positions: dict[str, float]
    manifest: Manifest
    mount: Transform | None
    work_area: Transform | None
    unused: tuple[str, ...]
    file: Path
    physics_spec: mujoco.MjSpec | None = None
    own_robot: OwnRobot | None = None
    robot_posture: dict[str, float] = field(default_factory=dict)
    loader_version: int = LOADER_VERSION
    lowest_m: float | None = None

    def rebuilt(self, spec: mujoco.MjSpec) -> "Scene":
        """This scene with a copy of its spec that has gained bodies without joints."""
        physics_spec = without_visuals(spec, self.file) if self.physics_spec else None
        known = {body.name for body in self.spec.bodies} | self.manifest.by_id.keys()
        described = describe(self.manifest.scene_id, *compile_spec(physics_spec or spec, self.file))
        entities = [*self.manifest.entities, *(entity for entity in described.entities if entity.id not in known)]
        manifest = Manifest(scene_id=self.manifest.scene_id, entities=entities, regions=self.manifest.regions)
        return replace(self, spec=spec, physics_spec=physics_spec, manifest=manifest)


def load_scene(path: Path, seed: int = 0, robot_root: RobotRoot = None, loader_version: int = LOADER_VERSION) -> Scene:
    """Reads `env.yaml` if the name ends in .yaml, .yml or .json, and otherwise MJCF, which has no use for the seed.

    `robot_root` is the top body of the robot in the file, or False if it has none. By default that is found out.
    """
    file = Path(path)
    if file.suffix.lower() in ENV_SUFFIXES:
        return _finish(read_env(file, seed, robot_root, loader_version))
    return _finish(open_mjcf(file, robot_root=robot_root, loader_version=loader_version))


def _finish(draft: Draft) -> Scene:
    robot = draft.robot
    if draft.loader_version >= 2:
        make_touchable(draft)
    name_entities(draft.spec)
    model, data = draft.compile()
    refuse_unsupported(draft, model)
    refuse_start_outside_limits(draft, model)
    draft.announce_notes()
    lowest_m = None
    if ground_height_m(model, data) is None:
        lows, _ = height_ranges(model, data)
        lowest_m = min(lows.tolist(), default=0)
        add_ground(draft.spec, lowest_m - GROUND_DEPTH_M)
        model, data = draft.compile()
    mount = draft.mount or (robot.mount if robot else None)
    if (site := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, MOUNT_SITE)) >= 0:
        mount = Transform(data.site_xpos[site].copy(), data.site_xmat[site].reshape(3, 3).copy())
    manifest = describe(draft.scene_id, model, data)
    if robot:
        manifest = robot.with_fixtures_whole(manifest)
    joints = [joint.name for entity in manifest.entities for joint in entity.joints]
    positions = {name: float(model.joint(name).qpos0[0]) for name in joints} | draft.joint_positions
    is_heavy = draft.loader_version >= 2 and model.nbuffer > HEAVY_BYTES
    return Scene(
        spec=draft.spec,
        initial_joint_positions=positions,
        manifest=manifest,
        mount=mount,
        work_area=draft.work_area,
        unused=tuple(draft.unused),
        file=draft.file,
        physics_spec=without_visuals(draft.spec, draft.file) if is_heavy else None,
        own_robot=robot,
        loader_version=draft.loader_version,
        lowest_m=lowest_m,
    )
