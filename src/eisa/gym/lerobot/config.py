"""The `--env.*` options of `lerobot-eval` and `lerobot-train`. Importing this loads LeRobot."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lerobot.configs import parser
from lerobot.envs import EnvConfig

from eisa.api.config import RunConfig
from eisa.executor.learned.spaces import ACTION, STATE
from eisa.gym.env import TaskEnv
from eisa.hardware.sim.rgb_camera import SCENE, parse_cameras
from eisa.isa.errors import InputError
from eisa.learning.env_factory import EnvFactory
from eisa.learning.lerobot.checkpoint import Checkpoint
from eisa.learning.lerobot.interface import Interface, checkpoint_interface, dataset_interface
from eisa.learning.lerobot.training_data import DatasetReference, TrainingData

CONTROL_MODES = {"joint": "position", "pose": "eef_pose", "delta": "delta"}


@EnvConfig.register_subclass("eisa")
@dataclass
class EisaEnvConfig(EnvConfig):  # type: ignore[misc]
    """A task of eisa's. `fps`, `actions` and `cameras` are by default those of the policy's training data."""

    # A bundled task, a file or a sentence.
    task: str | None = "pick_place"
    robot: str | None = None
    scene: str | None = None
    fps: int | None = None
    actions: str | None = None
    cameras: list[str] = field(default_factory=list)
    # In simulated seconds.
    time_limit: float | None = None
    vary: bool = True
    # Any other options of `eisa.run`, as in '{"max_speed": 0.3}'.
    options: dict[str, Any] = field(default_factory=dict)
    # The training data, which by default is that of --dataset or of --policy.path.
    dataset_repo_id: str | None = None
    dataset_root: str | None = None
    # mm or m, by default as in training.
    depth_unit: str | None = None
    # The task as it was given, if that is no plain word: LeRobot splits `task` at commas, and names folders after it.
    source: str | None = None

    def __post_init__(self) -> None:
        if not self.task:
            raise InputError("give --env.task: a bundled task, a file or a sentence")
        if not self.source or _label(self.source) != self.task:
            self.source = self.task
        self.task = _label(self.source)
        if not (self.dataset_repo_id or self.dataset_root):  # kept, since a resumed training has no such flags
            self.dataset_repo_id = parser.parse_arg("dataset.repo_id")
            self.dataset_root = parser.parse_arg("dataset.root")
        self.depth_unit = self.depth_unit or parser.parse_arg("dataset.depth_output_unit")

    def sim_settings(self) -> dict[str, Any]:
        """What LeRobot builds the environments from."""
        return self._settings

    def get_env_processors(self) -> Any:
        """None are needed. Training asks for them as it starts, so a bad option is found before the first step."""
        self.sim_settings()
        return super().get_env_processors()

    @cached_property
    def _settings(self) -> dict[str, Any]:
        assert self.source
        options: dict[str, Any] = {"robot": self.robot, "scene": self.scene, "time_limit": self.time_limit}
        options |= self.options
        config = RunConfig.given(**options, actions=self.actions)
        factory = EnvFactory.load(self.source, config, vary=self.vary)
        fps, actions, cameras = self._interface(
            factory, Interface(self.fps, config.actions, parse_cameras(self.cameras))
        )
        options |= {"task": self.source, "vary": self.vary, "fps": fps, "actions": actions}
        options["cameras"] = [camera.model_dump(mode="json") for camera in cameras]
        if all(camera.modality == "depth" for camera in cameras):  # LeRobot's videos need one in color
            options["cameras"].append(SCENE)
        env = TaskEnv(**options)
        options["depth_unit"] = self.depth_unit or (self._checkpoint.depth_unit if self._checkpoint else "mm")
        options["pose_width"] = self._data.pose_width if self._data else None
        return {
            "type": "gym",
            "task": self.task,
            "fps": env.metadata["render_fps"],
            "control_mode": CONTROL_MODES[actions or "joint"],
            "semantics": f"eisa-{actions or 'joint'}-v1",
            "state_names": env.names[STATE],
            "action_names": env.names[ACTION],
            "robot_type": factory.workcell.robot.id,
            "kwargs": {"gym_id": __package__, "gym_kwargs": options, "disable_env_checker": self.disable_env_checker},
        }

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        """That which is evaluated. In training, --policy.path is a base model, which says nothing of this task."""
        path = parser.get_path_arg("policy")
        return Checkpoint.read(path) if path and not (self.dataset_repo_id or self.dataset_root) else None

    @cached_property
    def _data(self) -> TrainingData | None:
        if self.dataset_repo_id or self.dataset_root:
            return DatasetReference(repo_id=self.dataset_repo_id or "", root=self.dataset_root).locate()
        return self._checkpoint.data if self._checkpoint else None

    def _interface(self, factory: EnvFactory, given: Interface) -> Interface:
        try:
            if self._checkpoint:
                return checkpoint_interface(self._checkpoint, factory, given)
            if self._data:
                return dataset_interface(self._data, factory, given)
            if (dataset := self.dataset_root or self.dataset_repo_id) and (given.fps is None or not given.actions):
                raise InputError(f"the dataset {dataset} is not to be found; give --fps, --actions and --camera")
        except InputError as fault:  # its remedy names eisa's own options
            remedied = re.sub(r"(?<= )--(?=\w)", "--env.", str(fault)).replace("--env.camera", "--env.cameras")
            raise InputError(remedied, code=fault.code) from None
        return given


def _label(task: str) -> str:
    return re.sub(r"\W+", "_", task).strip("_")[-80:]
