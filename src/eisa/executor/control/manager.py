"""The controller manager, and all else that running instructions share: the world model and the planning scene."""

import math
from concurrent.futures import Executor as Worker
from uuid import UUID

import numpy as np

from eisa.executor.control.controller import Controller, Slowdown
from eisa.executor.control.gripper import GripperController
from eisa.executor.control.joint_trajectory import JointTrajectoryController
from eisa.executor.control.mobile_base import BaseController
from eisa.executor.control.pair import PairController
from eisa.executor.control.torso import TorsoController
from eisa.executor.control.trajectory import TrajectoryController
from eisa.executor.learned.policy import Learned
from eisa.executor.reservations import Reservations
from eisa.executor.transports import EndpointCommandRouter, JointTransport, Route
from eisa.executor.world_model import WorldModel
from eisa.hardware.protocol import Command, Observation
from eisa.isa.references import BOTH_HANDS
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState
from eisa.retarget.action import CanonicalAction
from eisa.retarget.bounds import motion_bounds
from eisa.robots.skills import ProfileError, RuntimeEndpointTarget
from eisa.robots.skills.engine import GRASP, MOTION
from eisa.robots.torso import TORSO


class ControllerManager:
    """Owns the controllers, and makes one command of theirs in each period.

    `controllers` has each joint group's, by resource. `scene` is for planning; a `worker` gets one to itself.

    `actions` logs each one begun, by instruction, `margins` are this tick's, and `heard_s` is the client's last call.
    `protective_s` is when an arm was last braking hard, and `shoved_s` when the trunk was last thrown off course.
    """

    def __init__(self, world: WorldModel, worker: Worker | None) -> None:
        self.world = world
        self.assembly = world.assembly
        self.worker = worker
        self.scene = PlanningScene(world.assembly, world.scene.seed) if worker else world.scene
        self.controllers: dict[str, TrajectoryController] = {}
        self.arms: dict[str, JointTrajectoryController] = {}
        self.grippers: dict[str, GripperController] = {}
        self.torso = TorsoController(np.empty(0))
        self._routes: dict[str, list[tuple[Controller, Route]]] = {}
        self.policies: dict[str, Learned] = {}  # by opcode
        self.reservations = Reservations()
        self.actions: list[tuple[UUID, CanonicalAction]] = []
        self.margins: dict[str, float] = {}
        self.heard_s = 0.0
        self.protective_s = -math.inf
        self.shoved_s = -math.inf
        self.planning = False
        self.emergency_stop = False
        robot = self.assembly.robot
        self._resources = robot.skills.resources
        self._frame = dict[RuntimeEndpointTarget, object]()
        try:
            self._router = EndpointCommandRouter.serving(robot.skills.targets)
        except ProfileError as error:
            raise robot.document.error(("skill_profile", "resources"), str(error)) from None

    def observe(self, observation: Observation) -> None:
        """Begins a period. The first observation starts the controllers where the robot is."""
        world = self.world
        world.update(observation)
        self.margins = {}
        self.planning = False
        if not self.controllers:
            self._load_controllers()
        elif observation.fault:  # the hardware is stopping by itself, off the path
            self.torso.rest_at(world.torso)
            for resource, controller in self.controllers.items():
                controller.rest_at(world.joints(resource))
        base = self.controllers.get(self.assembly.robot.base or "")
        if isinstance(base, BaseController) and base.is_thrown():
            self.shoved_s = world.time_s

    def _load_controllers(self) -> None:
        world = self.world
        robot = self.assembly.robot
        bounds = motion_bounds(None, robot.descriptor)
        self.torso.rest_at(world.torso)
        for resource in self.assembly.limbs:
            self.arms[resource] = JointTrajectoryController(world, resource, bounds, self.torso)
            self.grippers[resource] = GripperController(world, resource)
            self._connect(self.arms[resource], resource, MOTION.endpoint_id)
            if resource in robot.graspers:
                self._connect(self.grippers[resource], resource, GRASP.endpoint_id)
        self.controllers.update(self.arms)
        if robot.pair:
            arms = [self.arms[name] for name in robot.pair]
            pair = PairController(world, bounds, arms, [self.grippers[name] for name in robot.pair], self.torso)
            self.controllers[BOTH_HANDS] = pair
            self._routes = {BOTH_HANDS: [(pair, lambda _, command: command)], **self._routes}
        if robot.base:
            base = BaseController(world, robot.base, bounds, list(self.arms.values()))
            self.controllers[robot.base] = base
            self._connect(base, robot.base, MOTION.endpoint_id)

    def _connect(self, controller: Controller, resource: str, endpoint: str) -> None:
        route = self._router.resolve(self._resources[resource].targets[endpoint])
        self._routes.setdefault(resource, []).append((controller, route))

    def stop(self, resource: str, reason: Slowdown, *, protective: bool = False) -> None:
        """Stops each controller of a resource."""
        for controller, _ in self._routes[resource]:
            controller.stop(reason, protective=protective)

    def resume(self, resource: str, reason: Slowdown) -> None:
        """Lifts one reason to stop from each controller of a resource."""
        for controller, _ in self._routes[resource]:
            controller.resume(reason)

    def reset(self, resource: str) -> None:
        """Readies each controller of a resource for its next instruction."""
        for controller, _ in self._routes[resource]:
            controller.reset()

    def at_rest(self, resource: str) -> bool:
        """Whether no controller of a resource commands motion."""
        return all(controller.at_rest for controller, _ in self._routes[resource])

    def state(self, planner: str | None = None) -> SceneState:
        """The scene state to plan from: the torso and the `planner` arm as commanded, and the others as measured."""
        limbs = self.assembly.limbs
        world = self.world
        told = [planner] if planner in limbs else limbs
        joints = {name: self.controllers[name].position if name in told else world.joints(name) for name in limbs}
        return world.state(joints, self.torso.position)

    def send(self, resource: str, endpoint: str, payload: object) -> None:
        """Commands one endpoint, for this tick alone."""
        self._frame[self._resources[resource].targets[endpoint]] = payload

    def command(self) -> Command:
        """Ends a period: updates each controller, and adds its payload to what was sent."""
        for group in self.controllers.values():
            if group.protective and not group.at_rest:
                self.protective_s = self.world.time_s
        command = self._router.route(self._frame, emergency_stop=self.emergency_stop)
        for routes in self._routes.values():
            for controller, route in routes:
                if (payload := controller.update()) is not None:
                    command = route(payload, command)
        if self.assembly.torso:
            command = JointTransport().encode(TORSO, self.torso.update(), command)
        self._frame = {}
        self.emergency_stop = False
        return command
