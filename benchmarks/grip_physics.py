"""The grasp formulas against the simulator, over each gripper's declared forces and frictions of 0.3 to 1.

python -m benchmarks.grip_physics
"""

import math
from itertools import product

import mujoco
import numpy as np

from eisa.robots import load_robot
from tests.executor.rig import ARM, Bench, box, carry, pick, q

ROBOTS = ("panda", "ur5e")
G, MARGIN = 9.81, 2
FRICTIONS, FORCES = (0.3, 0.6, 1.0), 3
LIGHT_KG = 0.02
START = (0.36, -0.36)
TOUR = ((*START, 0.3), (0.36, 0.36, 0.3), (0.55, 0, 0.1), (0.35, 0, 0.35))  # up, a quarter turn, and out and back


def _in_hand(bench):
    """The cube's centre in the tool's frame, from the simulator's own state."""
    site = bench.data.site(bench.session.assembly.limbs[ARM].site)
    return (bench.data.body("cube").xpos - site.xpos) @ site.xmat.reshape(3, 3)


def _picked(robot, mass_kg, friction, force_n):
    """The least force only matters where the mass is too small to call for it."""
    bench = Bench(box("cube", (*START, 0.02), mass=mass_kg, more=f'friction="{friction}"'), robot=robot)
    reach, grasp, lift = pick()
    grasp["parameters"]["handling"] = {"min_contact_force": q(force_n, "N")}
    return bench, bench.succeed(reach, grasp)[1].outputs["force_n"], lift


def _figures(robot, friction):
    descriptor = load_robot(robot).descriptor
    manipulator = descriptor.manipulators[ARM]
    return manipulator, min(friction, manipulator.gripper.pad_friction), float(descriptor.limits.max_acceleration)


def tour(robot, mass_kg, friction, force_n, a_max=None):
    """At the robot's full speed. Gives the grip, the bound on acceleration, and how far the cube got in the hand."""
    bench, grip_n, lift = _picked(robot, mass_kg, friction, force_n)
    start, worst_m, moves = _in_hand(bench), 0.0, [lift, *map(carry, TOUR)]
    for move in moves if a_max else ():
        move["parameters"]["handling"] = {"max_acceleration": q(a_max, "m/s2")}
    bench.executor.drain_actions()
    ids = bench.start(*moves)
    while not bench.executor.idle:
        bench.tick()
        worst_m = max(worst_m, np.linalg.norm(_in_hand(bench) - start))
    bounds = (each["safety_envelope"]["motion_bounds"]["a_max"] for each in bench.executor.drain_actions())
    return grip_n, min(bounds), math.inf if any(map(bench.error, ids)) else worst_m


def slip(robot, force_n, friction, acceleration=None):
    """Carries the mass for which this is the derived grip at this acceleration, by default the robot's highest.

    Gives the mass, the figures of `tour`, and as a control how far a cube too light to slip gets on the same moves.
    """
    manipulator, mu, fastest = _figures(robot, friction)
    mass_kg = min(2 * mu * force_n / (MARGIN * (G + (acceleration or fastest))), manipulator.arm.payload_kg * 0.999)
    grip_n, a_max, moved_m = tour(robot, mass_kg, friction, force_n)
    return mass_kg, grip_n, a_max, moved_m, tour(robot, LIGHT_KG, friction, force_n, a_max)[-1]


def drop(robot, force_n, friction):
    """Unknown to the executor, the lifted cube comes to need twice this grip. Gives the error, and if it fell."""
    _, mu, _ = _figures(robot, friction)
    bench, grip_n, lift = _picked(robot, LIGHT_KG, friction, force_n)
    bench.succeed(lift)
    model = bench.session.assembly.model
    cube = model.body("cube")
    gain = 2 * (2 * mu * grip_n / G) / cube.mass[0]
    cube.mass[:], cube.inertia[:] = cube.mass * gain, cube.inertia * gain
    mujoco.mj_setConst(model, mujoco.MjData(model))
    (result,) = bench.run(carry(TOUR[0]))
    bench.tick(25)
    return result.error and result.error.code, bool(bench.data.body("cube").xpos[2] < 0.03)


def creep(robot, force_n, speed):
    """How far a 0.3 kg cube moves in the hand over one swing of 118 degrees about the base."""
    bench = Bench(box("cube", (0.3, -0.5, 0.02), mass=0.3), robot=robot)
    reach, grasp, lift = pick()
    grasp["parameters"]["handling"] = {"min_contact_force": q(force_n, "N")}
    bench.succeed(reach, grasp, lift, carry((0.3, -0.5, 0.25)))
    start = _in_hand(bench)
    bench.succeed(carry((0.3, 0.5, 0.25), preferences={"speed": q(speed, "m/s")}))
    return np.linalg.norm(_in_hand(bench) - start)


def main():
    print(
        "| Robot | Friction | Mass, kg | Grip, N | a_max | Moved, mm | Control, mm | At half the grip | Fell |",
        "|---" * 9 + "|",
        sep="\n",
    )
    for robot, friction in product(ROBOTS, FRICTIONS):
        forces = np.linspace(*_figures(robot, friction)[0].gripper.force_n, FORCES).tolist()
        for force_n, acceleration in [*product(forces, [None]), (forces[-1], 1)]:  # the last is held back by the grip
            mass_kg, grip_n, a_max, slip_m, control_m = slip(robot, force_n, friction, acceleration)
            code, fell = ("", "") if acceleration else drop(robot, force_n, friction)
            figures = f"{mass_kg:.2f} | {grip_n:.1f} | {a_max:.1f} | {slip_m * 1000:.2f} | {control_m * 1000:.2f}"
            print(f"| {robot} | {friction} | {figures} | {code} | {fell} |", flush=True)
    for robot, (force_n, speed) in product(ROBOTS, ((30, 0.2), (30, 0.4), (30, 0.8), (70, 0.8))):
        print(f"{robot}, {force_n} N, {speed} m/s: creeps {creep(robot, force_n, speed) * 1000:.2f} mm")


if __name__ == "__main__":
    main()
