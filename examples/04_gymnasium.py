"""Steps a Gymnasium environment with the expert's actions. It needs the `data` extra."""

import gymnasium

import eisa.gym  # noqa: F401 (registers the tasks)

env = gymnasium.make("eisa/stack_three-v0", robot="ur5e", fps=30)
env.reset(seed=3)
for segment in env.unwrapped.create_demo_segments():
    rewards = [env.step(action)[1] for action in segment.actions]
    print(f"{segment.name}: {len(rewards)} steps, with a reward of {sum(rewards)}")
print(*env.unwrapped.bridge.verdict)
