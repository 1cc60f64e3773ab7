"""Walks robots on legs through the executor: arrivals, steps, stops and shoves, judged by the simulator's state.

python -m benchmarks.legs [--seed 0] [--share 1] [--robot g1] [arrivals steps stops shoves]
"""

import argparse
import math
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import mujoco
import numpy as np

from eisa.api.session import Session
from eisa.isa.graph import ActionGraph, with_fresh_ids
from eisa.robots import load_robot
from eisa.scene import load_scene

ROBOTS = ("g1", "spot", "t1")
SHOVES_N = {"g1": 80, "spot": 150}
SHOVE_S = 0.2
STEP_M = 0.1
STOPS = {"g1": 90, "spot": 80, "t1": 30}
STOPS_A_SESSION = 6
KINDS = ("cancel", "halt", "protective", "emergency", "watchdog", "hung executor")
ARRIVED_M = 0.02
FALLEN_RAD = math.radians(30)
STILL_M = 0.002  # by which no foot moves once it stands
HELD_M = 0.02  # by which a load may shift in the hand
TABLE = '<body name="table" pos="1.6 0 0.73"><geom type="box" size="0.2 0.4 0.02"/></body>'
LOAD = '<body name="load" pos="1.48 0 0.77"><freejoint/><geom type="box" size="0.02 0.02 0.02" mass="0.2"/></body>'


def quantity(value, unit):
    return {"value": value, "unit": unit}


def navigate(x, y, heading, z=0.0, **more):
    value = {
        "position": quantity([x, y, z], "m"),
        "quaternion_xyzw": [0, 0, math.sin(heading / 2), math.cos(heading / 2)],
    }
    goal = {"type": "pose", "pose": {"frame": "world/map", "value": value}}
    return {"opcode": "NAVIGATE", "parameters": {"goal": goal}, **more}


def toward(relation, **more):
    return {"type": "relation", "relation": relation, "entity": "load", **more}


PICK = (
    {"opcode": "NAVIGATE", "parameters": {"goal": toward("near")}},
    {"opcode": "REACH", "parameters": {"goal": toward("pregrasp")}},
    {"opcode": "GRASP", "parameters": {"object": "load"}},
    {"opcode": "CARRY", "parameters": {"object": "load", "goal": toward("lifted", distance=quantity(0.05, "m"))}},
    {"opcode": "CONFIGURE", "parameters": {"configuration": "stowed"}},
    navigate(0, 0, 0),
)


class Trial:
    """One robot in one scene, with what the simulator's own state says of it."""

    def __init__(self, robot, *bodies):
        with TemporaryDirectory() as folder:
            file = Path(folder, "scene.xml")
            file.write_text(
                f'<mujoco><worldbody><geom type="plane" size="9 9 .1"/>{"".join(bodies)}</worldbody></mujoco>'
            )
            self.session = Session(load_scene(file), load_robot(robot))
        self.executor = self.session.executor
        self.model = self.session.assembly.model
        self.data = self.session.simulator._data
        self.base = self.session.assembly.base
        self.fell = False
        self.feet_moved_s = 0.0
        self._feet = self.feet()
        self.tick()

    def feet(self):
        return self.data.site_xpos[list(self.base.legs.soles)]

    def pose(self):
        """The x, y, heading and height of the stance that best fits the feet."""
        stance = np.array([leg.stance_m for leg in self.base.legs.drive.legs])
        feet = self.feet()
        planned, found = (points[:, 0] + 1j * points[:, 1] for points in (stance, feet))
        heading = np.angle(np.vdot(planned - planned.mean(), found - found.mean()))
        middle = found.mean() - planned.mean() * np.exp(1j * heading)
        return np.array([middle.real, middle.imag, heading, (feet - stance)[:, 2].mean()])

    def tick(self, *, hung=False):
        if hung:
            self.session.supervisor.apply(None)
        else:
            self.session.tick()
        feet = self.feet()
        height_m = self.data.xpos[self.base.body, 2] - feet[:, 2].min()
        tilted = self.data.xmat[self.base.body, 8] < math.cos(FALLEN_RAD)
        self.fell |= bool(self.session.supervisor.observe().stance.stepping and tilted)
        self.fell |= bool(height_m < 0.4 * self.base.trunk.position[2])
        if np.abs(feet - self._feet).max() > STILL_M:
            self._feet = feet
            self.feet_moved_s = self.data.time

    def wait(self, seconds, **how):
        for _ in range(round(seconds / self.session.driver.info.period_s)):
            self.tick(**how)

    def start(self, *nodes):
        """Submits nodes in a row, and gives their ids."""
        nodes = [{"node_id": f"n{index}", **node} for index, node in enumerate(nodes)]
        edges = [{"sources": [a["node_id"]], "target": b["node_id"]} for a, b in pairwise(nodes)]
        graph = ActionGraph.model_validate(with_fresh_ids({"eisa_version": "0.1.0", "nodes": nodes, "edges": edges}))
        self.executor.submit(graph)
        return [node.instruction_id for node in graph.nodes]

    def finish(self, ids):
        """Runs until all has ended, and gives the first error."""
        while not self.executor.idle:
            self.tick()
        self.executor.drain()
        return next(filter(None, (self.executor.inspect(each).result.error for each in ids)), None)

    def fault_at(self, x, y, heading, z, error):
        """What is wrong a moment after a walk to this pose, or None; and how far off it stands."""
        ended_s = self.data.time
        self.wait(0.5)
        pose = self.pose()
        off_m = math.dist(pose[:2], (x, y))
        off_rad = abs(math.remainder(pose[2] - heading, math.tau))
        faults = {
            "it fell": self.fell,
            f"{error and error.code}: {error and error.message}": error,
            f"false success: {off_m:.3f} m off": off_m > ARRIVED_M or abs(pose[3] - z) > ARRIVED_M,
            "false success: it still stepped": self.feet_moved_s > ended_s,
        }
        return next((name for name, found in faults.items() if found), None), off_m, off_rad

    def grip(self):
        """Where the load is in the frame of the nearest tool, or None if it touches more or less than the robot."""
        load = self.model.body("load").id
        pairs = self.model.body_rootid[self.model.geom_bodyid[self.data.contact.geom]]
        if {body for pair in pairs.tolist() if load in pair for body in pair} != {load, self.base.body}:
            return None
        sites = [limb.site for limb in self.session.assembly.limbs.values()]
        site = min(sites, key=lambda each: math.dist(self.data.site_xpos[each], self.data.xpos[load]))
        return (self.data.xpos[load] - self.data.site_xpos[site]) @ self.data.site_xmat[site].reshape(3, 3)


def summary(name, robot, outcomes):
    """Prints each fault, and the errors of the rest."""
    for seed, (fault, _, _) in outcomes.items():
        if fault:
            print(f"  seed {seed}: {fault}")
    errors = np.array([rest for fault, *rest in outcomes.values() if not fault] or [[math.nan] * 2])
    good = sum(not fault for fault, *_ in outcomes.values())
    off = f"median {np.median(errors[:, 0]) * 1000:.1f} mm, worst {errors[:, 0].max() * 1000:.1f} mm"
    print(f"{name} on {robot}: {good} of {len(outcomes)}; off by {off} and {errors[:, 1].max():.3f} rad", flush=True)


def arrivals(robot, seed, share):
    """From one random goal to the next, 0.1 to 1.5 m away in any direction and with any heading."""
    trial = Trial(robot)
    outcomes = {}
    for each in range(seed, seed + math.ceil(10 * share)):
        random = Random(each)
        trial = Trial(robot) if trial.fell else trial
        way = random.uniform(0.1, 1.5) * np.exp(1j * random.uniform(0, math.tau))
        goal = (*(trial.pose()[:2] + np.array([way.real, way.imag])).tolist(), random.uniform(-math.pi, math.pi))
        outcomes[each] = trial.fault_at(*goal, 0, trial.finish(trial.start(navigate(*goal))))
    summary("arrivals", robot, outcomes)


def steps(robot, seed, share):
    """Up onto a platform that lies askew across the way, and down its far side."""
    outcomes = {}
    for each in range(seed, seed + math.ceil(10 * share)) if robot in SHOVES_N else ():
        random = Random(each)
        turn = random.uniform(-0.4, 0.4)
        half_m = random.uniform(0.55, 0.7)
        middle_m = random.uniform(0.9, 1.1) + half_m
        x, y = ((middle_m + beyond_m) * np.array([math.cos(turn), math.sin(turn)]) for beyond_m in (0, half_m + 0.8))
        geom = f'<geom type="box" size="{half_m} 8 {STEP_M / 2}" euler="0 0 {math.degrees(turn)}"/>'
        trial = Trial(robot, f'<body name="platform" pos="{x[0]} {x[1]} {STEP_M / 2}">{geom}</body>')
        ids = trial.start(navigate(*y.tolist(), turn))
        highest_m = 0.0
        while not trial.executor.idle:
            trial.tick()
            highest_m = max(highest_m, trial.pose()[3])
        fault, *errors = trial.fault_at(*y, turn, 0, trial.finish(ids))
        outcomes[each] = (fault or (None if highest_m > 0.9 * STEP_M else "it never was on the platform"), *errors)
    if outcomes:
        summary(f"steps of {STEP_M} m", robot, outcomes)


def shoves(robot, seed, share):
    """A level force on the trunk, from any side, at a random moment of a walk of 1.5 m."""
    outcomes = {}
    replans = 0
    for each in range(seed, seed + math.ceil(10 * share)) if robot in SHOVES_N else ():
        random = Random(each)
        trial = Trial(robot)
        ids = trial.start(navigate(1.5, 0, 0))
        trial.wait(random.uniform(1, 3))
        bearing = random.uniform(0, math.tau)
        trial.data.xfrc_applied[trial.base.body, :2] = SHOVES_N[robot] * np.array(
            [math.cos(bearing), math.sin(bearing)]
        )
        trial.wait(SHOVE_S)
        trial.data.xfrc_applied[trial.base.body] = 0
        outcomes[each] = trial.fault_at(1.5, 0, 0, 0, trial.finish(ids))
        replans += trial.executor.inspect(ids[0]).result.recovery_attempts > 0
    if outcomes:
        summary(f"shoves of {SHOVES_N[robot]} N ({replans} led to a new plan)", robot, outcomes)


def stop(trial, kind, random):
    """Stops a walk at a random moment. Gives what is wrong, or None, and the time until the feet stood."""
    x, y, heading, _ = trial.pose().tolist()
    bearing = random.uniform(0.75, 1.25) * math.pi  # away from any table
    goal = (x + 3 * math.cos(bearing), y + 3 * math.sin(bearing), random.uniform(-math.pi, math.pi))
    if random.random() < 0.25:  # a short move, which goes sideways or backward
        goal = (x + 0.5 * math.cos(bearing), y + 0.5 * math.sin(bearing), heading)
    walk_s = random.uniform(0.1, 2.0 if goal[2] == heading else 5.0)
    safety = {"timeout": {"max_silence": quantity(walk_s, "s")}} if kind == "watchdog" else {}
    ids = trial.start(navigate(*goal, safety=safety))
    trial.wait(walk_s)
    asked_s = trial.data.time
    if kind == "cancel":
        trial.executor.cancel(ids[0])
    elif kind in ("halt", "protective"):
        trial.start({"opcode": "HALT", "parameters": {"stop_mode": "controlled" if kind == "halt" else kind}})
    elif kind == "emergency":
        trial.session.supervisor.emergency_stop("a trial")
    elif kind == "hung executor":
        trial.tick(hung=True)
        while not trial.session.supervisor.at_rest:
            trial.tick(hung=True)
    error = trial.finish(ids)
    ended_s = trial.data.time
    trial.wait(0.5)
    trial.session.supervisor.reset()
    trial.wait(0.2)
    expected = {
        "emergency": "HARDWARE.EMERGENCY_STOP",
        "watchdog": "SAFETY.WATCHDOG",
        "hung executor": "SAFETY.SUPERVISOR",
    }
    faults = {
        "it fell": trial.fell or trial.data.xmat[trial.base.body, 8] < math.cos(FALLEN_RAD),
        f"it ended with {error and error.message}": not (error and error.matches(expected.get(kind, "CANCELLED"))),
        "it stepped after the stop was confirmed": trial.feet_moved_s > ended_s,
    }
    return next((name for name, found in faults.items() if found), None), trial.feet_moved_s - asked_s


def stops(robot, seed, share):
    """Each kind of stop in turn. A robot with a gripper holds a load in every third session."""
    counts = Counter()
    times_s = defaultdict(list)
    total = math.ceil(STOPS[robot] * share)
    for session, first in enumerate(range(0, total, STOPS_A_SESSION)):
        loaded = session % 3 == 1 and bool(load_robot(robot).graspers)
        trial = Trial(robot, TABLE, LOAD)
        if loaded and (error := trial.finish(trial.start(*PICK))):
            print(f"  no load was picked up: {error.message}")
            trial = Trial(robot, TABLE, LOAD)
            loaded = False
        for index in range(first, min(first + STOPS_A_SESSION, total)):
            kind = KINDS[(index + session) % len(KINDS)]
            before = trial.grip()
            fault, took_s = stop(trial, kind, Random(seed + index))
            if loaded and (before is None or trial.grip() is None or math.dist(trial.grip(), before) > HELD_M):
                fault = fault or "the load is not held as it was"
            counts.update(stops=1, good=not fault, falls=trial.fell, loaded=loaded)
            times_s[kind].append(took_s)
            if fault:
                print(f"  seed {seed + index}, {kind}: {fault}")
            if trial.fell:
                trial = Trial(robot, TABLE, LOAD)
                loaded = False
    slowest = ", ".join(f"{kind} {max(times_s[kind]):.1f}" for kind in KINDS if kind in times_s)
    published = f"{trial.executor.profile.stop_time:.1f} s published"
    print(f"stops on {robot}: {dict(counts)}; longest until it stood, in s: {slowest}; {published}", flush=True)


PARTS = {part.__name__: part for part in (arrivals, steps, stops, shoves)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--robot", action="append", choices=ROBOTS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1, help="of the full number of trials")
    given = parser.parse_args()
    for part in given.parts:
        for robot in given.robot or ROBOTS:
            PARTS[part](robot, given.seed, given.share)
    print(f"{time.process_time():.0f} s of CPU, with MuJoCo {mujoco.__version__}")


if __name__ == "__main__":
    main()
