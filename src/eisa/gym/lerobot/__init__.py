"""LeRobot's plug-in: `--env.discover_packages_path=eisa.gym.lerobot --env.type=eisa --env.task=TASK`."""

import gymnasium

from eisa.gym.lerobot.env import LeRobotEnv

# LeRobot's worker processes import an environment's id, up to any slash, to have it registered.
gymnasium.register(__name__, f"{__name__}:LeRobotEnv")

__all__ = ["LeRobotEnv"]
