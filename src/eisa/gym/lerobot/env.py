"""A task's environment, in the layout that LeRobot's evaluation reads."""

import logging
import math
from collections.abc import Callable, Mapping
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from eisa.api.task import TaskSource
from eisa.executor.learned.spaces import ENVIRONMENT, Vector
from eisa.gym.env import FARTHEST, Observation, TaskEnv
from eisa.hardware.sim.rgb_camera import IMAGES
from eisa.isa.errors import Failure, InputError
from eisa.learning.datasets.pose_padding import padded
from eisa.learning.lerobot.training_data import PER_METER, DepthUnit, is_depth


class LeRobotEnv(gymnasium.ObservationWrapper[Observation, Vector, Observation]):
    """A `TaskEnv` whose pictures are under `pixels`, from where LeRobot gives them their dataset's keys again.

    LeRobot passes a depth picture on as it is, so that is given as a policy was trained on it: channel first, and in
    `depth_unit`. The objects' poses are padded with zeros to any `pose_width`.
    """

    metadata = TaskEnv.metadata

    def __init__(
        self, task: TaskSource, depth_unit: DepthUnit = "mm", pose_width: int | None = None, **options: Any
    ) -> None:
        self._task_env = env = TaskEnv(task, **options)
        super().__init__(env)
        assert isinstance(env.observation_space, spaces.Dict)
        self._per_meter = PER_METER[depth_unit]
        nested = _nested(env.observation_space.spaces, self._depth_space)
        self._pose_width = max(pose_width or 0, len(env.names[ENVIRONMENT]))
        nested[ENVIRONMENT] = spaces.Box(-FARTHEST, FARTHEST, (self._pose_width,))
        self.observation_space = spaces.Dict(nested | {"pixels": spaces.Dict(nested["pixels"])})
        self._max_episode_steps = math.ceil(env.time_limit_s * env.metadata["render_fps"])
        self.task = str(task)

    @property
    def task_description(self) -> str:
        """The episode's task in words."""
        return self._task_env.instruction

    def observation(self, observation: Observation) -> Observation:
        """The observation in LeRobot's layout."""
        return _nested(observation, self._depth) | {ENVIRONMENT: padded(observation[ENVIRONMENT], self._pose_width)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts an episode. LeRobot cannot skip a seed, so one that cannot be set up gives way to another."""
        try:
            return super().reset(seed=seed, options=options)
        except (Failure, InputError) as fault:
            logging.getLogger("eisa").warning("seed %s cannot be set up, so another is used: %s", seed, fault)
            return super().reset(options=options)

    def step(self, action: Vector) -> tuple[Observation, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and gives the progress among the `metrics`, which LeRobot keeps for each episode."""
        observation, reward, terminated, truncated, info = super().step(action)
        return observation, reward, terminated, truncated, info | {"metrics": {"progress": info["progress"]}}

    def _depth(self, picture_m: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(picture_m.transpose(2, 0, 1) * self._per_meter, np.float32)

    def _depth_space(self, space: spaces.Box) -> spaces.Box:
        return spaces.Box(self._depth(space.low), self._depth(space.high))


def _nested(flat: Mapping[str, Any], as_depth: Callable[[Any], object]) -> dict[str, Any]:
    """An observation, or its spaces, in LeRobot's layout."""
    nested: dict[str, Any] = {"pixels": {}}
    for key, value in flat.items():
        if is_depth(key, value.dtype):
            nested[key] = as_depth(value)
        elif key.startswith(IMAGES):
            nested["pixels"][key.removeprefix(IMAGES)] = value
        else:
            nested[key] = value
    return nested
