"""A table, a robot and hand-written graphs, for tests that drive the executor tick by tick."""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

from eisa.api.session import Session
from eisa.geometry.transform import Transform
from eisa.isa.graph import ActionGraph, with_fresh_ids
from eisa.planning.scene import PlanningScene
from eisa.robots import load_robot
from eisa.scene import load_scene

ROBOTS, TWO_ARMED, MOBILE = ("panda", "ur5e"), ("aloha", "dual_ur5e"), ("panda_mobile", "stretch")
ARM = "primary_manipulator"
DOWN = [1, 0, 0, 0]
HAND = {"role": "end_effector"}


def box(name, at, half=(0.02, 0.02, 0.02), mass=None, more=""):
    """Loose if it has a mass."""
    joint, weight = ("<freejoint/>", f'mass="{mass}"') if mass else ("", "")
    position, size = " ".join(map(str, at)), " ".join(map(str, half))
    return f'<body name="{name}" pos="{position}">{joint}<geom type="box" size="{size}" {weight} {more}/></body>'


def crate(name, x, y, half, height):
    walls = [(0, 0, half, half, 0.002)] + [
        wall for s in (-half, half) for wall in ((s, 0, 0.003, half, height / 2), (0, s, half, 0.003, height / 2))
    ]
    geoms = "".join(f'<geom type="box" pos="{a} {b} {h}" size="{w} {d} {h}"/>' for a, b, w, d, h in walls)
    return f'<body name="{name}" pos="{x} {y} 0">{geoms}</body>'


CUBE = box("cube", (0.5, -0.15, 0.02), mass=0.1)
PLATE = box("plate", (0.5, 0.15, 0.005), (0.06, 0.06, 0.005))


def prop(name, at, half):
    """Something that a test moves about by hand."""
    return box(name, at, half).replace("<body ", '<body mocap="true" ')


def scene_file(folder, *bodies):
    file = Path(folder) / "bench.xml"
    people = '<tuple name="people"><element objtype="body" objname="person"/></tuple>' * ('"person"' in "".join(bodies))
    world = f'<geom type="plane" size="2 2 .1"/>{"".join(bodies)}'
    file.write_text(f"<mujoco><worldbody>{world}</worldbody><custom>{people}</custom></mujoco>")
    return file


def q(value, unit):
    return {"value": value, "unit": unit}


def pose(position, quaternion=None, frame="world/map", **more):
    value = {"position": q(list(position), "m")} | ({"quaternion_xyzw": quaternion} if quaternion else {})
    return {"frame": frame, "value": value, **more}


def region(center, size):
    return {"frame": "world/map", "value": {"type": "box", "center": q(list(center), "m"), "size": q(list(size), "m")}}


def relation(subject, name, other, **more):
    return {"type": "relation", "subject": subject, "relation": name, "object": other, **more}


def toward(name, entity, **more):
    return {"type": "relation", "relation": name, "entity": entity, **more}


def node(opcode, parameters, **more):
    return {"opcode": opcode, "parameters": parameters, **more}


def reach(position, quaternion=DOWN, **more):
    return node("REACH", {"goal": {"type": "pose", "pose": pose(position, quaternion)}}, **more)


def carry(position, entity="cube", **more):
    return node("CARRY", {"object": entity, "goal": {"type": "pose", "pose": pose(position)}}, **more)


def wait(seconds, **more):
    return node("WAIT", {"duration": q(seconds, "s")}, **more)


def check(predicate, within_s=0, target="cube", **more):
    return node(
        "OBSERVE", {"targets": [target]}, contract={"success": predicate, "verify_within": q(within_s, "s")}, **more
    )


def pick(entity="cube"):
    return [
        node("REACH", {"goal": toward("pregrasp", entity)}),
        node("GRASP", {"object": entity}),
        node("CARRY", {"object": entity, "goal": toward("lifted", entity, distance=q(5, "cm"))}),
    ]


def place(support="plate", entity="cube", how="on"):
    return [
        node("CARRY", {"object": entity, "goal": toward(how, support)}),
        node("RELEASE", {"object": entity}),
        node("REACH", {"goal": toward("clear_of", entity)}),
        check(relation(entity, how, support, hold_for=q(0.3, "s")), 5, entity),
    ]


def graph(*nodes, edges=None, **more):
    """The nodes are called n0, n1, ..., and run in that order unless `edges` are given."""
    nodes = [{"node_id": f"n{index}", **each} for index, each in enumerate(nodes)]
    if edges is None:
        edges = [{"sources": [a["node_id"]], "target": b["node_id"]} for a, b in pairwise(nodes)]
    return ActionGraph.model_validate(with_fresh_ids({"eisa_version": "0.1.0", "nodes": nodes, "edges": edges, **more}))


class Bench:
    def __init__(self, *bodies, robot="panda", **options):
        with tempfile.TemporaryDirectory() as folder:
            scene = load_scene(scene_file(folder, *(bodies or (CUBE, PLATE))))
        self.session = Session(scene, load_robot(robot), **options)
        self.executor, self.events, self.ticks = self.session.executor, [], []

    def submit(self, plan):
        error = self.executor.submit(plan).error
        self.events += self.executor.drain()
        return error

    def tick(self, count=1):
        for _ in range(count):
            self.ticks.append(self.session.tick())
        self.events += self.executor.drain()

    def finish(self, most_s=120):
        end_s = self.session.time_s + most_s
        while not self.executor.idle:
            assert self.session.time_s < end_s, "the executor does not come to an end"
            self.tick()

    def until(self, condition, most_s=30):
        end_s = self.session.time_s + most_s
        while not condition():
            assert self.session.time_s < end_s, "the condition never came true"
            self.tick()

    def start(self, *nodes, **more):
        """Submits without running. Gives the nodes' ids."""
        error = self.submit(plan := graph(*nodes, **more))
        assert error is None, error
        return [each.instruction_id for each in plan.nodes]

    def state(self, instruction_id):
        return self.executor.inspect(instruction_id).state

    def error(self, instruction_id):
        return self.executor.inspect(instruction_id).result.error

    def kinds(self, kind):
        return [event for event in self.events if event.kind == kind]

    @property
    def data(self):
        """The simulator's state, for a test that plays the world."""
        return self.session.simulator._data

    def shift(self, name, offset):
        model = self.session.assembly.model
        body = model.body(name)
        if body.mocapid[0] >= 0:
            self.data.mocap_pos[body.mocapid[0]] += offset
        else:
            self.data.qpos[model.jnt_qposadr[body.jntadr[0]] :][:3] += offset

    def tool(self):
        return Transform.from_pose(self.executor.snapshot().tool_poses[ARM])

    def track(self, commanded=False):
        """The tool point at each tick so far."""
        arm = PlanningScene(self.session.assembly).arms[ARM]
        states = (tick.command.joints["arm"] if commanded else tick.observation.joints["arm"] for tick in self.ticks)
        return np.array([arm.tool(state.position).position for state in states])

    def speeds(self, commanded=False):
        return np.linalg.norm(np.diff(self.track(commanded), axis=0), axis=1) / 0.02

    def results(self, plan):
        by_id = {event.instruction_id: event.result for event in self.events if event.result}
        return [by_id.get(each.instruction_id) for each in plan.nodes]

    def run(self, *nodes, **more):
        """The results, in the nodes' order."""
        self.submit(plan := graph(*nodes, **more))
        self.finish()
        return self.results(plan)

    def succeed(self, *nodes, **more):
        results = self.run(*nodes, **more)
        errors = [(result.node_id, result.error) for result in results if result.error]
        assert not errors, errors[0]
        return results

    def holds(self, predicate, within_s=0):
        return self.run(check(predicate, within_s, next(iter(self.executor.manifest.by_id))))[0].state == "SUCCEEDED"

    def position(self, name):
        snapshot = self.executor.snapshot()
        return (snapshot.tool_poses if name == ARM else snapshot.poses)[name].position_m
