"""One program of your own on four robots. Aloha needs both hands for the cube, and so101 is refused before it moves."""

from pathlib import Path

import eisa

calls = [{"kind": "pick", "object": "cube"}, {"kind": "place", "object": "cube", "on": "plate"}]
steps = {"kind": "sequence", "items": [{"kind": "invoke", "call": call} for call in calls]}
program = {"program_id": "tidy", "program": steps}
scene = Path(__file__).with_name("scenes") / "heavy_cube.yaml"

for robot in ("panda", "ur5e", "aloha", "so101"):
    result = eisa.run(program, scene=scene, robot=robot)
    print(robot, result.status, result.error.message if result.error else f"in {result.sim_time_s:.1f} s")
