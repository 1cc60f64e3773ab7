"""A workcell: one seed's scene with its robot, loaded and ready for a session."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor as Worker
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from eisa._util.documents import Document
from eisa.api.config import RunConfig
from eisa.api.environment import environment_of, reset_to
from eisa.api.initial_state import with_start_varied
from eisa.api.scene_overrides import KEY
from eisa.api.session import Session
from eisa.api.task import DeploymentPin, Task, scene_defaults
from eisa.api.workcell_spec import WorkcellSpec
from eisa.deployment import load_deployment
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.executor import capability_profile
from eisa.geometry.transform import Array
from eisa.hardware.abilities import Closes, Environment, Reset, judge_info
from eisa.hardware.mujoco_driver import SIMULATOR
from eisa.hardware.plugins import open_driver
from eisa.hardware.protocol import DriverInfo
from eisa.hardware.sim.camera_driver import CAMERAS
from eisa.hardware.sim.camera_placement import Placement, overview_of
from eisa.hardware.sim.disturbances import with_props
from eisa.hardware.sim.line_of_sight import LineOfSight, blindness
from eisa.hardware.sim.randomization import PLAIN, AssetFolders, Look, sample_decor, with_distractors
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Renderer
from eisa.hardware.sim.work_extent import Work
from eisa.isa.annotations import GraphAnnotations
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph
from eisa.model import Assembly, assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.loader import ENV_SUFFIXES

OVERVIEW_SEEDS = range(4)  # whose layouts place the default camera, so that it is the same for every seed


@dataclass(frozen=True)
class Workcell:
    """The scene and robot of a `spec`. With `vary`, the seed also varies the arms' start and the grasps.

    Its `look` says what else the seed varies, in part with the user's `folders`.
    If the driver has an `environment`, the scene and the robot are those of its `reset`.
    """

    spec: WorkcellSpec
    scene: Scene
    robot: Robot
    disturb: tuple[str, ...] = ()
    vary: bool = False
    driver: str | None = None
    environment: Environment | None = None
    reset: Reset | None = None
    look: Look = PLAIN
    folders: AssetFolders = field(default_factory=AssetFolders)

    @property
    def profile(self) -> CapabilityProfile:
        """The capability profile that its robot has in the simulator, or in its environment."""
        if self.reset:
            return capability_profile(self.robot, self.reset.info)
        return capability_profile(self.robot, CAMERAS if self.spec.perception == "camera" else SIMULATOR)

    @cached_property
    def decorated_scene(self) -> Scene:
        """The scene with its distractors."""
        return with_distractors(self.scene, self.look.decor)

    @cached_property
    def disturbed_scene(self) -> Scene:
        """That, with whatever its disturbances bring into it."""
        return with_props(self.decorated_scene, self.disturb, self.spec.seed)

    def decorated(self, work: Work) -> Self:
        """The workcell with its seed's look, and the distractors that leave room for this work."""
        seed = self.spec.seed
        randomization = self.look.randomization
        decor = sample_decor(self.scene, self.robot, work, randomization, self.folders, seed)
        return replace(self, look=Look(seed=seed, randomization=randomization, work=work, decor=decor))

    def seeded(self, seed: int) -> Self:
        """The workcell of another seed, not yet decorated. The robot is kept, since it is slow to load."""
        spec = replace(self.spec, seed=seed)
        look = Look(seed=seed, randomization=self.look.randomization)
        if self.environment:
            spec, reset = reset_to(self.environment, spec)
            return replace(self, spec=spec, scene=spec.load_scene(), reset=reset, look=look)
        scene = self.scene
        if scene.file.suffix.lower() in ENV_SUFFIXES:  # MJCF has no use for the seed
            scene = replace(spec.load_scene(), mount=scene.mount, robot_posture=scene.robot_posture)
        return replace(self, spec=spec, scene=scene, look=look)

    def has_fixed_layout(self) -> bool:
        """Whether the next seed leaves every body where it is, as each seed does in MJCF. A driver's is not known."""
        if self.driver:
            return False
        try:
            other = self.seeded((self.spec.seed + 1) % 2**32).scene
        except InputError:  # that seed's layout differs so much that it does not fit
            return False
        return _body_poses(self.scene) == _body_poses(other)

    def assembly(self) -> Assembly:
        """The scene and the robot as one model."""
        return assemble(self.disturbed_scene, self.robot)

    def session(
        self, *, record: bool = False, worker: Worker | None = None, start_qpos: Array | None = None
    ) -> Session:
        """A session that has not yet settled. It starts at `start_qpos`, if that fits the model."""
        seed = self.spec.seed

        def restage(assembly: Assembly) -> Assembly:
            if start_qpos is not None and start_qpos.shape == assembly.start_qpos.shape:
                return replace(assembly, start_qpos=start_qpos)
            return with_start_varied(assembly, seed) if self.vary else assembly

        return Session(
            self.decorated_scene,
            self.robot,
            seed=seed,
            record=record,
            worker=worker,
            disturb=self.disturb,
            driver=self.driver,
            connect=self.reset.connect if self.reset else None,
            perception=self.spec.perception,
            restage=restage,
        )

    def settled(self, start_qpos: Array | None = None) -> Session:
        """A session that has settled. Raises `Failure` if it cannot start."""
        session = self.session(start_qpos=start_qpos)
        with ExitStack() as on_failure:
            on_failure.callback(session.close)
            session.settle()
            on_failure.pop_all()
        return session

    def driver_infos(self) -> tuple[DriverInfo, DriverInfo]:
        """What its driver says of itself, and the same with the senses of a judge. A plug-in is opened to ask it."""
        if self.reset or not self.driver:
            return (self.reset.info, self.reset.info) if self.reset else (SIMULATOR, SIMULATOR)
        driver = open_driver(self.driver, self.assembly())
        if isinstance(driver, Closes):
            driver.close()
        return driver.info, judge_info(driver)

    def renderer(self, cameras: Iterable[CameraConfig]) -> Renderer:
        """A renderer of its look, for cameras that have been aimed."""
        return Renderer(self.disturbed_scene, self.robot, cameras, self.look)

    def blindness(self, cameras: Sequence[CameraConfig], qpos: Array, mocap: Array) -> str | None:
        """Why these cameras do not show the task's objects in an episode of these states, or None if they do."""
        if not cameras or self.driver:  # where a driver's cameras are is not known
            return None
        return blindness(self.disturbed_scene, self.robot, self.look, cameras, qpos, mocap)

    def overview(self) -> Placement:
        """Where the default `scene` camera stands, to see the work of its look."""
        varies = self.scene.file.suffix.lower() in ENV_SUFFIXES
        scenes = [self.seeded(seed).scene for seed in OVERVIEW_SEEDS] if varies else [self.scene]
        return overview_of([LineOfSight(scene, self.robot, self.look.work) for scene in scenes], self.look.work)


def load_workcell(task: Task, options: RunConfig) -> tuple[Task, Workcell]:
    """Loads the workcell of a local run, and gives the task the annotations by which its graph finds that again.

    A graph that was compiled from a deployment runs in that, unless it is given a scene.
    """
    deployment = task.deployment
    if task.pin and not options.scene:
        if not os.path.isfile(task.pin.file):  # noqa: PTH113 (never raises)
            cause = f"was compiled from {task.pin.file}, which is not here; compile it again, or give --scene"
            raise InputError(cause, code=Code.FILE, file=task.file)
        deployment = load_deployment(task.pin.file)
    defaults = task.defaults if task.defaults.model_fields_set else scene_defaults(options.scene)
    spec = WorkcellSpec.of(defaults, options, deployment, task.file)
    noted = task.plan.annotations.scene_overrides if isinstance(task.plan, ActionGraph) else None
    if noted is not None and not spec.scene_overrides:
        overrides = Document(noted).parse(SceneOverrides, (Document(None, task.file), ("metadata", KEY)))
        spec = replace(spec, scene_overrides=overrides)
    reset = None
    if environment := environment_of(spec, options):
        spec, reset = reset_to(environment, spec)
    spec, scene, robot = spec.load_resolved(deployment.cfg.document if deployment else None)
    pin = None
    if deployment and (file := deployment.cfg.document.file):
        pin = DeploymentPin(file=str(file.absolute()), fingerprint=(task.pin or deployment).fingerprint)
    annotations = GraphAnnotations(
        defaults=spec.portable().to_wire(),
        deployment=pin.to_wire() if pin else None,
        scene_overrides=spec.scene_overrides.to_wire(brief=True) if spec.scene_overrides else None,
    )
    workcell = Workcell(
        spec, scene, robot, options.disturb, driver=options.driver, environment=environment, reset=reset
    )
    return replace(task, deployment=deployment, annotations=annotations), workcell


def _body_poses(scene: Scene) -> list[list[float]]:
    return [[*body.pos, *body.quat] for body in scene.spec.bodies]
