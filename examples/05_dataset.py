"""Collects a LeRobot dataset, proves that it replays, and cuts out its grasps. It needs the `data` extra."""

import eisa

dataset = eisa.collect("pick_place", robot="ur5e", episodes=4, fps=30, out="runs/cubes")
print(f"{dataset.verified} of {dataset.attempts} attempts succeeded")
print(f"{eisa.replay_dataset(dataset.folder).succeeded} replay to success")
print(f"{eisa.cut(dataset.folder, opcodes='GRASP', out='runs/grasps').episodes} grasps")
