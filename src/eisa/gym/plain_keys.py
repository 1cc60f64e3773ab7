"""Observation keys without dots, for libraries that name a torch module after each."""

from typing import Any

import gymnasium
from gymnasium import spaces

from eisa.executor.learned.spaces import Vector
from eisa.gym.env import Observation


class PlainKeys(gymnasium.ObservationWrapper[Observation, Vector, Observation], gymnasium.utils.RecordConstructorArgs):
    """Renames `observation.state` to `state`, `observation.images.wrist` to `images_wrist`, and so on."""

    def __init__(self, env: gymnasium.Env[Observation, Vector]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        assert isinstance(env.observation_space, spaces.Dict)
        self.observation_space = spaces.Dict(self.observation(env.observation_space.spaces))

    def observation(self, observation: dict[str, Any]) -> dict[str, Any]:
        """The same values under plain keys."""
        return {key.removeprefix("observation.").replace(".", "_"): value for key, value in observation.items()}
