"""What all running instructions share: the world, the arms' pilots and the planner."""

import math
from concurrent.futures import Executor as Worker
from uuid import UUID

from eisa.executor.control.joint_trajectory import JointTrajectoryController
from eisa.executor.control.mobile_base import BaseController
from eisa.executor.learned.policy import Learned
from eisa.executor.reservations import Reservations
from eisa.executor.transports import EndpointCommandRouter
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.hardware.protocol import Command, GripCommand, Observation, Twist
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState
from eisa.retarget.action import CanonicalAction
from eisa.retarget.bounds import motion_bounds
from eisa.retarget.time_parameterization import channel_limits
from eisa.robots.skills import ProfileError, RuntimeEndpointTarget
from eisa.robots.skills.engine import GRASP, MOTION


class ControllerManager:
    """`scene` is for planning. A `worker`, which has one thread, gets one to itself.

    `actions` logs each one begun, by instruction, `margins` are this tick's, and `heard_s` is the client's last call.
    `protective_s` is when an arm was last braking hard.
    """

    def __init__(self, world: WorldModel, worker: Worker | None) -> None:
        self.world = world
        self.assembly = world.assembly
        self.worker = worker
        self.scene = PlanningScene(world.assembly, world.scene.seed) if worker else world.scene
        self.controllers: dict[str, JointTrajectoryController] = {}
        self.policies: dict[str, Learned] = {}  # by opcode
        self.reservations = Reservations()
        self.actions: list[tuple[UUID, CanonicalAction]] = []
        self.margins: dict[str, float] = {}
        self.heard_s = 0.0
        self.protective_s = -math.inf
        self.planning = self.emergency_stop = False
        robot = self.assembly.robot
        self._resources = robot.skills.resources
        self._frame = dict[RuntimeEndpointTarget, object]()
        try:
            self._router = EndpointCommandRouter.serving(robot.skills.targets)
        except ProfileError as error:
            raise robot.document.error(("skill_profile", "resources"), str(error)) from None

    def observe(self, observation: Observation) -> None:
        world = self.world
        world.update(observation)
        self.margins = {}
        self.planning = False
        for resource in world.tracks:
            if resource not in self.controllers:
                self.controllers[resource] = self._controller(resource)
            elif observation.fault:  # the hardware is stopping by itself, off the path
                self.controllers[resource].rest_at(world.joints(resource))

    def _controller(self, resource: str) -> JointTrajectoryController:
        world = self.world
        robot = self.assembly.robot
        bounds = motion_bounds(None, robot.descriptor)
        position = world.joints(resource)
        if resource == robot.base and robot.body.base:
            return BaseController(position, robot.body.base, bounds, world.info.period_s)
        hand = robot.manipulators[resource]
        grip = GripCommand(world.gap_m(resource), hand.gripper.force_n[0])
        return JointTrajectoryController(position, grip, world.info.period_s, channel_limits(hand.arm, bounds))

    def state(self, planner: str | None = None) -> SceneState:
        """An arm plans from where it was told to be, and round the others as they are."""
        limbs = self.assembly.limbs
        world = self.world
        told = [planner] if planner in limbs else limbs
        return world.state(
            {name: self.controllers[name].position if name in told else world.joints(name) for name in limbs}
        )

    def send(self, resource: str, endpoint: str, payload: object) -> None:
        """Commands one endpoint, for this tick alone."""
        self._frame[self._resources[resource].targets[endpoint]] = payload

    def command(self) -> Command:
        for resource, controller in self.controllers.items():
            if controller.protective and not controller.still:
                self.protective_s = self.world.time_s
            if not isinstance(controller, BaseController):
                self.send(resource, MOTION.endpoint_id, controller.command())
                self.send(resource, GRASP.endpoint_id, controller.jaws)
            elif twist := self._twist(controller, self.world.joints(resource)):
                self.send(resource, MOTION.endpoint_id, twist)
        command = self._router.route(self._frame, emergency_stop=self.emergency_stop)
        self._frame = {}
        self.emergency_stop = False
        return command

    def _twist(self, base_controller: BaseController, joints: Array) -> Twist | None:
        wanted = next(filter(None, (controller.base_pose() for controller in self.controllers.values())), None)
        return base_controller.escort(wanted, joints) or base_controller.twist(joints)
