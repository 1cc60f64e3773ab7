"""Stock reinforcement learning starts on `delta` actions."""

import warnings

import gymnasium
import numpy as np
from gymnasium.wrappers import RescaleAction
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env

import eisa.gym

FPS = 10
LIMIT_S = 10
STEPS = 400


def make(**options):
    env = gymnasium.make("eisa/pick_place-v0", actions="delta", fps=FPS, time_limit=LIMIT_S, **options)
    return RescaleAction(eisa.gym.PlainKeys(env), np.float32(-1), np.float32(1))


def check(_folder):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="stable_baselines3")
        check_env(seeing := make(cameras="wrist:64x64"))
    PPO("MultiInputPolicy", seeing, n_steps=8, batch_size=8, n_epochs=1, seed=0).learn(8)
    seeing.close()
    model = PPO("MultiInputPolicy", make(), n_steps=100, batch_size=50, n_epochs=2, seed=0).learn(STEPS)
    lengths = [episode["l"] for episode in model.ep_info_buffer]
    assert np.mean(lengths) > FPS * LIMIT_S / 2, lengths
    print(f"Stable-Baselines3 accepts the environment; in {STEPS} steps of PPO the episodes had {lengths} steps")
