"""Gymnasium environments. Importing this registers each bundled task as `eisa/<task>-v0`."""

from eisa._util.extras import extra

with extra("data"):
    from eisa.gym.env import TaskEnv
    from eisa.gym.plain_keys import PlainKeys
    from eisa.gym.registration import register, register_bundled

register_bundled()

__all__ = ["PlainKeys", "TaskEnv", "register"]
