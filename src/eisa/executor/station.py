"""What all running instructions share: the world, the arms' pilots and the planner."""

import math
from concurrent.futures import Executor as Worker
from uuid import UUID

from eisa.executor.helm import Helm
from eisa.executor.learned.policy import Learned
from eisa.executor.pilot import Pilot
from eisa.executor.traffic import Traffic
from eisa.executor.transports import EndpointCommandRouter
from eisa.executor.world import World
from eisa.geometry.transform import Array
from eisa.hardware.protocol import Command, GripCommand, Observation, Twist
from eisa.motion.cell import Cell
from eisa.motion.situation import Situation
from eisa.retarget.action import CanonicalAction
from eisa.retarget.bounds import motion_bounds
from eisa.retarget.timing import channel_limits
from eisa.robots.skills import ProfileError, RuntimeEndpointTarget
from eisa.robots.skills.engine import GRASP, MOTION


class Station:
    """`cell` is for planning. A `worker`, which has one thread, gets one to itself.

    `actions` logs each one begun, by instruction, `margins` are this tick's, and `heard_s` is the client's last call.
    `protective_s` is when an arm was last braking hard.
    """

    def __init__(self, world: World, worker: Worker | None) -> None:
        self.world, self.assembly, self.worker = world, world.assembly, worker
        self.cell = Cell(world.assembly, world.cell.seed) if worker else world.cell
        self.pilots: dict[str, Pilot] = {}
        self.policies: dict[str, Learned] = {}  # by opcode
        self.traffic = Traffic()
        self.actions: list[tuple[UUID, CanonicalAction]] = []
        self.margins: dict[str, float] = {}
        self.heard_s, self.protective_s = 0.0, -math.inf
        self.planning = self.emergency_stop = False
        robot = self.assembly.robot
        self._resources, self._frame = robot.skills.resources, dict[RuntimeEndpointTarget, object]()
        try:
            self._router = EndpointCommandRouter.serving(robot.skills.targets)
        except ProfileError as error:
            raise robot.document.error(("skill_profile", "resources"), str(error)) from None

    def observe(self, observation: Observation) -> None:
        world = self.world
        world.update(observation)
        self.margins, self.planning = {}, False
        for resource in world.tracks:
            if resource not in self.pilots:
                self.pilots[resource] = self._pilot(resource)
            elif observation.fault:  # the hardware is stopping by itself, off the path
                self.pilots[resource].rest_at(world.joints(resource))

    def _pilot(self, resource: str) -> Pilot:
        world, robot = self.world, self.assembly.robot
        bounds, position = motion_bounds(None, robot.descriptor), world.joints(resource)
        if resource == robot.base and robot.body.base:
            return Helm(position, robot.body.base, bounds, world.info.period_s)
        hand = robot.manipulators[resource]
        grip = GripCommand(world.gap_m(resource), hand.gripper.force_n[0])
        return Pilot(position, grip, world.info.period_s, channel_limits(hand.arm, bounds))

    def situation(self, planner: str | None = None) -> Situation:
        """An arm plans from where it was told to be, and round the others as they are."""
        limbs, world = self.assembly.limbs, self.world
        told = [planner] if planner in limbs else limbs
        return world.situation(
            {name: self.pilots[name].position if name in told else world.joints(name) for name in limbs}
        )

    def send(self, resource: str, endpoint: str, payload: object) -> None:
        """Commands one endpoint, for this tick alone."""
        self._frame[self._resources[resource].targets[endpoint]] = payload

    def command(self) -> Command:
        for resource, pilot in self.pilots.items():
            if pilot.protective and not pilot.still:
                self.protective_s = self.world.time_s
            if not isinstance(pilot, Helm):
                self.send(resource, MOTION.endpoint_id, pilot.command())
                self.send(resource, GRASP.endpoint_id, pilot.jaws)
            elif twist := self._twist(pilot, self.world.joints(resource)):
                self.send(resource, MOTION.endpoint_id, twist)
        command = self._router.route(self._frame, emergency_stop=self.emergency_stop)
        self._frame, self.emergency_stop = {}, False
        return command

    def _twist(self, helm: Helm, joints: Array) -> Twist | None:
        wanted = next(filter(None, (pilot.base_pose() for pilot in self.pilots.values())), None)
        return helm.escort(wanted, joints) or helm.twist(joints)
