"""A LeRobot checkpoint as a learned policy. Importing this loads LeRobot and torch."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from lerobot.configs import PreTrainedConfig
from lerobot.envs import EnvConfig
from lerobot.policies import make_policy, make_pre_post_processors
from lerobot.policies.utils import prepare_observation_for_inference
from lerobot.processor import bind_relative_anchor, policy_output_to_transition, transition_to_policy_action
from lerobot.utils.import_utils import register_third_party_plugins

from eisa.executor.learned.spaces import ENVIRONMENT, Vector
from eisa.learning.datasets.pose_padding import padded
from eisa.learning.lerobot.checkpoint import Checkpoint
from eisa.learning.lerobot.training_data import PER_METER, is_depth


class CheckpointPolicy:
    """Runs a checkpoint between its own pre- and post-processors, on its training's device, or else the best here.

    It is given only what it was trained on, so a policy that learned from pictures never sees the objects' poses.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        register_third_party_plugins()
        self._config = config = PreTrainedConfig.from_pretrained(checkpoint.folder)
        self._device = torch.device(config.device)
        self._inputs = set(checkpoint.inputs)
        self._per_meter = PER_METER[checkpoint.depth_unit]
        self._pose_width = checkpoint.data.pose_width if checkpoint.data else None
        self._robot = checkpoint.data.robot if checkpoint.data else None
        self._model = make_policy(config, env_cfg=EnvConfig()).eval()  # its features are in the checkpoint
        on_device = {"device_processor": {"device": config.device}}
        self._before, self._after = make_pre_post_processors(
            config, checkpoint.folder, preprocessor_overrides=on_device
        )
        bind_relative_anchor(self._model, self._before)

    def seed(self, seed: int) -> None:
        """Seeds the noise of a policy that samples its actions."""
        torch.manual_seed(seed)

    def reset(self) -> None:
        """Forgets the observations and the queued actions of the last episode."""
        for part in (self._model, self._before, self._after):
            part.reset()

    def __call__(self, observation: dict[str, Any]) -> Vector:
        seen = {key: value for key, value in observation.items() if key in self._inputs}
        seen |= {key: value * self._per_meter for key, value in seen.items() if is_depth(key, value.dtype)}
        if self._pose_width and ENVIRONMENT in seen:
            seen[ENVIRONMENT] = padded(seen[ENVIRONMENT], self._pose_width)
        precision = torch.autocast(self._device.type) if self._config.use_amp else nullcontext()
        with torch.inference_mode(), precision:
            batch = prepare_observation_for_inference(seen, self._device, observation["task"], self._robot)
            output = self._model.select_action(self._before(batch))
            action = self._after(transition_to_policy_action(policy_output_to_transition(output)))
        return np.asarray(action[0].float().cpu(), np.float32)
