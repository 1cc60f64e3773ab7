"""Arms that are not bundled, imported from their packages with no edit, verified, and run on `pick_place`.

    pip install example-robot-data==6.0.0
    pip install --no-deps --target MODELS robosuite==1.5.2 metaworld==3.1.2   # only their model files are used
    python -m benchmarks.foreign_arms MODELS [--only WORD] [--seeds 10]

It prints a Markdown table. A success counts only if the physics record bears it out.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import eisa
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.robots import load_robot

ROBOSUITE = (  # an arm, and the hand that robosuite gives it
    ("panda", "panda_gripper"),
    ("sawyer", "rethink_gripper"),
    ("iiwa", "robotiq_gripper_140"),
    ("kinova3", "robotiq_gripper_85"),
    ("ur5e", "robotiq_gripper_85"),
    ("xarm7", "xarm7_gripper"),
    ("spot_arm", "bd_gripper"),
    ("jaco", "jaco_three_finger_gripper"),
    ("baxter", "rethink_gripper"),
)
EXAMPLE_ROBOT_DATA = (
    "z1.urdf",
    "so100.urdf",
    "panda.urdf",
    "ur3_robot.urdf",
    "ur5_robot.urdf",
    "kinova.urdf",
    "talos_left_arm.urdf",
    "tiago.urdf",
)


def arms(models):
    """Each one's name, model and gripper."""
    assets = models / "robosuite/models/assets"
    for arm, hand in ROBOSUITE:
        yield f"robosuite {arm}, {hand}", assets / f"robots/{arm}/robot.xml", assets / f"grippers/{hand}.xml"
    yield "metaworld sawyer_reach_v3.xml", models / "metaworld/assets/sawyer_xyz/sawyer_reach_v3.xml", None
    for file in EXAMPLE_ROBOT_DATA:
        yield f"example-robot-data {file}", f"example-robot-data:{file}", None


def trial(model, gripper, seeds):
    """The cells of one row, after the name."""
    with TemporaryDirectory() as folder:
        try:
            file = eisa.add_robot(model, gripper=gripper, out=Path(folder, "arm.yaml")).file
        except eisa.InputError as error:
            return "", error.cause.split(".xml ")[-1].split(".urdf ")[-1], "", ""
        faults = [f"{each.name}: {each.fault}" for each in eisa.verify_robot(file).trials if each.fault]
        counts = []
        for task, runs in (("pick_place", seeds), ("open_drawer", 3)):
            statuses = [measure(task, RunConfig(robot=file, seed=seed)).status for seed in range(runs)]
            others = ", ".join(f"{statuses.count(each)} {each}" for each in sorted(set(statuses) - {"succeeded"}))
            counts.append(f"{statuses.count('succeeded')} of {runs}" + (f" ({others})" if others else ""))
        return str(len(load_robot(file).body.control_parts["arm"])), "; ".join(faults) or "passes", *counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, help="the folder into which robosuite and metaworld were installed")
    parser.add_argument("--only", default="", help="a word of the names of the arms to try")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    print("| Model | Joints | `verify` | `pick_place` | `open_drawer` |\n|---|---|---|---|---|")
    for name, model, gripper in arms(given.models):
        if given.only in name:
            print("|", " | ".join([name, *trial(model, gripper, given.seeds)]), "|", flush=True)


if __name__ == "__main__":
    main()
