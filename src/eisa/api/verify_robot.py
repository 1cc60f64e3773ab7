"""`eisa.verify_robot`: a brief trial of a robot's file in physics."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal

import mujoco
import numpy as np

from eisa.api.command_result import CommandResult
from eisa.api.run import run
from eisa.api.session import Session
from eisa.api.task import load_task, scene_file
from eisa.api.verify_hand import try_synergies
from eisa.executor.predicates.measurement import at_most
from eisa.geometry.frames import BASE
from eisa.geometry.transform import UP, Array, Transform
from eisa.hardware.arm_limits import STRAINED_SHARE
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, Observation
from eisa.isa.base import Model
from eisa.isa.errors import Error, Failure
from eisa.isa.events import Measurement
from eisa.isa.graph import ActionGraph
from eisa.model.assembly import rig_of
from eisa.planning.collision import BOUND_MARGIN_M
from eisa.planning.scene import PlanningScene
from eisa.robot_import.workspace import AREA_M
from eisa.robots import Robot, load_robot
from eisa.scene import load_scene
from eisa.scene.entities import ROBOT_PREFIX

TASK = "pick_place"
ABOVE_M = 0.1
HOLD_S = 1.0
AWAY_M = (-0.6, 0.3, 0)
DRIVING = "lower max_speed_m_s, max_turn_rad_s and max_acceleration_m_s2, or check the drive against the model"
LINK = re.compile(f"'{ROBOT_PREFIX}([^']+)'")
REMEDIES = {
    "PLANNING.START_IN_COLLISION": "give a home that is clear of the table and of the arm itself",
    "PLANNING.TOO_HEAVY": "raise payload_kg or force_n, if the robot has the strength",
    "PLANNING.TOO_WIDE": "raise opening_m and the preset's open, if the jaws go that far",
    "PLANNING.NO_GRASP": "check that tcp lies between the pads, with z toward the work and the jaws closing along y",
    "PLANNING": "move working_area_m to where the arm can point its tool down",
    "EXECUTION.SLIP": "raise force_n or pad_friction, or lower limits.max_acceleration",
    "SAFETY.COLLISION": "check tcp, pad_length_m and finger_length_m against the fingers",
    "EXECUTION": "check tcp, pads and the preset's open and grasp against the fingers",
    "*": "lower max_joint_speed and max_joint_acceleration, or raise max_joint_effort",
}


class Trial(Model):
    """One test of the robot. `fault` says what went wrong, if anything did, and `remedy` what to change."""

    name: Literal["hold", "track", "stop", "drive", "fingers", "grip"]
    measurements: tuple[Measurement, ...] = ()
    fault: str | None = None
    remedy: str | None = None


class Verified(CommandResult):
    """What `verify_robot` returns: the result of each trial."""

    status: Literal["succeeded", "failed"]
    robot: str
    trials: tuple[Trial, ...]


def verify_robot(robot: str | Path) -> Verified:
    """Has each arm hold its payload, cross its working area and stop at speed, and then picks and places a cube.

    A mobile base also goes to a pose, and a hand with fingers takes a test piece in each synergy.
    What a robot has no part for is left out. Only bad input raises, as `InputError`.
    """
    loaded = load_robot(robot)
    trials = []
    arms = {each.arm_part: name for name, each in reversed(loaded.manipulators.items())}.values()
    for name, measure in (("hold", _hold), ("track", _track), ("stop", _stop)):
        trials += [_trial(name, measure(_TestRig(loaded, resource))) for resource in arms]
    if loaded.base:
        trials.append(_trial("drive", _drive(loaded)))
    fingered = (resource for resource in arms if loaded.manipulators[resource].hand)
    trials += [_trial("fingers", try_synergies(rig_of(loaded), resource)) for resource in fingered]
    if loaded.graspers:
        trials.append(_trial("grip", _grip(robot)))
    return Verified(
        status="failed" if any(trial.fault for trial in trials) else "succeeded", robot=loaded.id, trials=trials
    )


def _trial(name: str, measuring: Iterator[tuple[Measurement, str]]) -> Trial:
    remedies: dict[Measurement, str] = {}
    try:
        remedies = dict(measuring)
        fault, remedy = next(((str(each), why) for each, why in remedies.items() if not each.met), (None, None))
    except Failure as failure:
        fault = failure.error.message
        remedy = DRIVING if name == "drive" and not failure.error.matches("PLANNING") else _remedy(failure.error)
    return Trial(name=name, measurements=tuple(remedies), fault=fault, remedy=remedy)


def _remedy(error: Error) -> str:
    """What to change. A collision that names the robot's own links has its cause in them, whatever its code."""
    links = list(dict.fromkeys(LINK.findall(error.message)))
    if len(links) == 2 and error.matches("PLANNING"):
        return f"if they touch by design, add [{', '.join(links)}] to simulation.touching"
    remedy = next(why for code, why in REMEDIES.items() if error.matches(code))
    if links and error.matches("PLANNING.NO_GRASP"):
        return f"if the hull of {links[0]} fills the opening, add it to simulation.concave; else {remedy}"
    if links and error.matches("PLANNING.START_IN_COLLISION"):
        return f"{remedy}; if no home lifts {links[0]}, raise the arm with simulation.mounting"
    return remedy


class _TestRig:
    """One arm over the bundled task's table."""

    def __init__(self, robot: Robot, resource: str) -> None:
        self.session = Session(load_scene(scene_file(TASK), 0), robot)
        self.resource = resource
        self.assembly = assembly = self.session.assembly
        self.limb = assembly.limbs[resource]
        self.arm = PlanningScene(assembly).arms[resource]
        center, along, across = self._area()
        self.center = assembly.mount.apply(center)
        corners = ((-1, -1), (1, 1), (1, -1), (-1, 1))
        self.corners = [assembly.mount.apply(center + x * along + y * across) for x, y in corners]

    def _area(self) -> tuple[Array, Array, Array]:
        """The center and the two half sides of the rectangle that the tool crosses, in the base's frame.

        On a mobile base it stands upright from the nearer work spot, on the arm's own side.
        """
        body = self.assembly.robot.body
        if body.base is None:
            along, across = np.diag([*AREA_M, 0])[:2] / 2
            return np.array(body.working_area_m) + UP * ABOVE_M, along, across
        near, far = np.column_stack([body.base.work_spots_m, [body.working_area_m[2]] * 2])
        if len(body.arms) > 1 and near[1] * self.assembly.mount.inverse().apply(self.arm.shoulder)[1] < 0:
            near[1] *= -1
            far[1] *= -1
        along = (far - near) / 6
        return near + along + UP * 1.5 * ABOVE_M, along, UP * ABOVE_M / 2

    def tool(self, seen: Observation) -> Transform:
        return self.arm.tool(seen.joints[self.limb.manipulator.arm_part].position)

    def strain(self, seen: Observation) -> Array:
        most = np.abs(self.assembly.model.jnt_actfrcrange[self.limb.joints]).max(axis=1)
        return np.asarray(np.abs(seen.joints[self.limb.manipulator.arm_part].effort) / most)  # type: ignore[arg-type]

    def effort(self, strains: Array) -> Measurement:
        name = self.assembly.robot.body.control_parts[self.limb.manipulator.arm_part][strains.argmax()]
        return at_most(f"share of the effort of {name}", strains.max(), STRAINED_SHARE)

    def visit(self, *positions: Array) -> Iterator[Command]:
        """Each tick's command. Raises `Failure` unless the tool gets there, or is halted."""
        self.session.settle()
        hand = {"role": "end_effector", "id": self.resource}
        poses = (
            {"frame": "world/map", "value": {"position": {"value": each.tolist(), "unit": "m"}}} for each in positions
        )
        ids = self.submit(*(("REACH", {"resource": hand, "goal": {"type": "pose", "pose": pose}}) for pose in poses))
        while not self.session.executor.idle:
            yield self.session.tick().command
        for result in (self.session.executor.inspect(each).result for each in ids):
            if result and result.error and not result.error.matches("CANCELLED"):
                raise Failure(result.error.code, result.error.message)

    def submit(self, *steps: tuple[str, dict[str, Any]]) -> list[Any]:
        nodes = [{"node_id": f"n{n}", "opcode": opcode, "parameters": given} for n, (opcode, given) in enumerate(steps)]
        edges = [{"sources": [a["node_id"]], "target": b["node_id"]} for a, b in pairwise(nodes)]
        graph = load_task({"eisa_version": "0.1.0", "nodes": nodes, "edges": edges}).plan
        assert isinstance(graph, ActionGraph)
        return [handle.instruction_id for handle in self.session.executor.submit(graph).handles]


def _hold(rig: _TestRig) -> Iterator[tuple[Measurement, str]]:
    list(rig.visit(rig.center))
    assert rig.session.simulator
    model = rig.assembly.model
    limb = rig.limb
    payload_kg = rig.limb.manipulator.arm.payload_kg

    def hang(data: mujoco.MjData) -> None:
        palm = model.site_bodyid[limb.site]
        weight = model.opt.gravity * payload_kg * min(1, 4 * data.time)
        data.xfrc_applied[palm] = (*weight, *np.cross(data.site_xpos[limb.site] - data.xipos[palm], weight))

    driver = MujocoDriver(replace(rig.assembly, start_qpos=rig.session.simulator.qpos), scenario=hang)
    before = rig.tool(driver.observe())
    while (seen := driver.observe()).time_s < HOLD_S:
        driver.apply(Command())
    remedy = "lower payload_kg, bring working_area_m nearer, or raise max_joint_effort"
    yield rig.effort(rig.strain(seen)), remedy
    most_m = limb.manipulator.arm.tolerances.transit_clearance_m
    yield at_most(f"sag under {payload_kg:g} kg", rig.tool(seen).distance_to(before), most_m, "m"), remedy


def _track(rig: _TestRig) -> Iterator[tuple[Measurement, str]]:
    errors_m = []
    strains = []
    # One at a time, since a move that blends into the next takes only part of the acceleration.
    for command in chain.from_iterable(map(rig.visit, rig.corners)):
        seen = rig.session.supervisor.observe()
        wanted = command.joints[rig.limb.manipulator.arm_part].position
        errors_m.append(rig.tool(seen).distance_to(rig.arm.tool(wanted)))
        strains.append(rig.strain(seen))
    yield rig.effort(np.max(strains, axis=0)), REMEDIES["*"]
    yield at_most("distance from its path", max(errors_m), BOUND_MARGIN_M, "m"), REMEDIES["*"]


def _stop(rig: _TestRig) -> Iterator[tuple[Measurement, str]]:
    session = rig.session
    halted_s = None
    before = 0.0
    list(rig.visit(rig.corners[0]))
    for command in rig.visit(rig.corners[1]):
        speed = float(np.abs(command.joints[rig.limb.manipulator.arm_part].velocity).max())
        if halted_s is None and speed < before:  # it has just passed its top speed
            halted_s = session.time_s
            rig.submit(("HALT", {"stop_mode": "protective"}))
        before = speed
    stop_s = session.time_s - (halted_s or 0)
    yield at_most("time to stop", stop_s, rig.assembly.robot.descriptor.stop_time_s, "s"), REMEDIES["*"]


def _drive(robot: Robot) -> Iterator[tuple[Measurement, str]]:
    """Sends the base back from the table, to one side and round by a quarter turn."""
    position = {"value": AWAY_M, "unit": "m"}
    pose = {"frame": BASE, "value": {"position": position, "quaternion_xyzw": [0, 0, 0.5**0.5, 0.5**0.5]}}
    node = {"opcode": "NAVIGATE", "parameters": {"goal": {"type": "pose", "pose": pose}}}
    result = run({"eisa_version": "0.1.0", "nodes": [node]}, scene=TASK, robot=robot.document.file)
    if result.error:
        raise Failure(result.error.code, result.error.message)
    for evidence in result.instructions[0].evidence[-1:]:
        yield from ((measurement, DRIVING) for measurement in evidence.measurements)


def _grip(robot: str | Path) -> Iterator[tuple[Measurement, str]]:
    result = run(TASK, robot=robot)
    if result.error:
        raise Failure(result.error.code, result.error.message)
    carried = [each for done in result.instructions for each in done.evidence if each.claim.startswith("grasped")]
    for measurement in next(each for each in reversed(carried) if each.truth == "true").measurements:
        yield measurement, REMEDIES["EXECUTION.SLIP"]
