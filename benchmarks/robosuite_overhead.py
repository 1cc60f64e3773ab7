"""robosuite's CPU time over its own bare physics, for comparison: Panda, Stack, its default controller, no planning.

It needs an environment of its own, with robosuite==1.5.2 and mujoco==3.3.*: python benchmarks/robosuite_overhead.py
"""

import statistics
import time
from copy import copy

import mujoco
import numpy as np
import robosuite

STEPS = 100  # five simulated seconds


def episode(env, seed):
    """The same actions twice: once timed, and once to note each physics step's control."""
    actions, sim = np.random.default_rng(seed).uniform(-0.3, 0.3, (STEPS, env.action_dim)), env.sim
    env.reset()
    began_s = time.process_time()
    for action in actions:
        env.step(action)
    whole_s = time.process_time() - began_s
    env.reset()
    model, data, controls, control = sim.model._model, sim.data._data, [], env._pre_action
    bare = copy(data)
    env._pre_action = lambda *given: (control(*given), controls.append(data.ctrl.copy()))
    for action in actions:
        env.step(action)
    env._pre_action, began_s = control, time.process_time()
    for row in controls:
        bare.ctrl[:] = row
        mujoco.mj_step(model, bare)
    return whole_s, time.process_time() - began_s


if __name__ == "__main__":
    stack = robosuite.make(
        "Stack", robots="Panda", has_offscreen_renderer=False, use_camera_obs=False, hard_reset=False
    )
    times = [episode(stack, seed) for seed in range(11)][1:]
    whole_s, bare_s = map(statistics.median, zip(*times, strict=True))
    print(
        f"{whole_s:.3f} s, over {bare_s:.3f} s of bare physics: {statistics.median(a / b for a, b in times):.1f} times"
    )
