"""An episode of a learned policy: actions go in a frame at a time, through the safety filter, and subgoals judge it."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from numpy.typing import ArrayLike

from eisa.api.session import STOP_WITHIN_S, Session, Tick
from eisa.compiler.steps import VERIFY_WITHIN_S
from eisa.executor.learned.policy import frame_rate
from eisa.executor.learned.safety_filter import SafetyFilter, TorsoAlone
from eisa.executor.learned.spaces import Targets, Vector, Vectors
from eisa.executor.safety.enforceable import NEAR_PEOPLE
from eisa.executor.safety.sway import spare_speed
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.hardware.protocol import Command, GripCommand, Twist
from eisa.isa.action_space import ActionSpace
from eisa.isa.base import Model, Positive
from eisa.isa.errors import Code, Error, Failure
from eisa.learning.obstacle_guard import short_of_obstacles
from eisa.learning.subgoals import Subgoal
from eisa.learning.success_tracker import SuccessTracker
from eisa.report.state_log import frame_of
from eisa.retarget.action import MotionBounds
from eisa.robots.skills.endpoints import BASE_CONTROLLER
from eisa.robots.torso import TORSO

CONFIRMING_S = VERIFY_WITHIN_S


class TaskSpec(Model):
    """What a rollout is judged by and kept to. `named` are the entities that its task refers to.

    `max_grip_n` is the most that its objects bear, which a gripper keeps to if its action has no force.
    """

    milestones: tuple[Subgoal, ...]
    bounds: MotionBounds
    named: tuple[str, ...]
    actions: ActionSpace = "joint"
    max_grip_n: Positive | None = None


class Rollout:
    """Steps a session that has settled. Its own `world` sees the ground truth, whatever the robot senses.

    `error` is why the robot was stopped. `on_tick` is told of each control period.
    """

    def __init__(
        self, session: Session, terms: TaskSpec, fps: int | None, on_tick: Callable[[Tick], object] | None = None
    ) -> None:
        self.session = session
        self.terms = terms
        self._on_tick = on_tick
        assembly = session.assembly
        session.supervisor.allow_deflection()
        self._period_s = session.driver.info.period_s
        self.fps = frame_rate(fps, self._period_s)
        self.vectors = Vectors(assembly, terms.named, terms.actions, self.fps, terms.max_grip_n)
        self.world = world = WorldModel(assembly, session.judge_info, session.executor.epoch_s)
        world.update(session.ground_truth())
        self.tracker = SuccessTracker(world, terms.milestones)
        self._start_s = world.time_s
        self._unspent = 0  # of the frames so far, past their last whole control period, in periods over `fps`
        self.error: Error | None = None
        self._denial: Error | None = None
        self._attending = ExitStack()
        self._filters = dict[str, SafetyFilter]()
        grips = {}
        for name, limb in assembly.limbs.items():
            safety_filter = SafetyFilter(assembly, name, world.arm(name), terms.bounds, self._period_s, self.fps)
            safety_filter.start(world.joints(name), 0 * world.joints(name))
            self._filters[name] = safety_filter
            grips[name] = GripCommand(world.gap_m(name), limb.manipulator.gripper.force_n[0])
        if assembly.torso:
            torso = TorsoAlone(world.scene)
            self._filters[TORSO] = SafetyFilter(assembly, TORSO, torso, terms.bounds, self._period_s, self.fps)
            self._filters[TORSO].start(world.torso, 0 * world.torso)
        self._targets = Targets({name: world.joints(name) for name in grips}, grips, Twist(), world.torso)

    @property
    def time_s(self) -> float:
        """The simulated time since it began."""
        return round(self.world.time_s - self._start_s, 9)

    @property
    def succeeded(self) -> bool:
        """Whether every subgoal is met and any check of the driver's own holds, with no safety stop."""
        return self.tracker.achieved and not (self.error or self._denial)

    def shortfall(self, when: str) -> Error:
        """Why it has not succeeded."""
        return self.error or self._denial or self.tracker.shortfall(when)

    def attend(self) -> None:
        """Takes charge of the session until `close`: a robot in real time is stopped if the steps cease."""
        self._attending.callback(self.session.close)
        self._attending.enter_context(self.session.attended())

    def close(self) -> None:
        """Brings a plug-in's robot to rest, and frees its driver, if it attends the session."""
        self._attending.close()

    def observe(self) -> dict[str, Vector]:
        """The observation for a learned policy."""
        return self.vectors.observe(self.world)

    def holding(self) -> Vector:
        """The action that keeps the robot where it was last told to be."""
        return self.action_for(self._targets._replace(twist=Twist()))

    def action_for(self, targets: Targets) -> Vector:
        """The next action that asks for these joint targets. A delta leads there from the last action's target."""
        return self.vectors.pack(targets, self._targets.joints, self.world.base)

    def confirming(self) -> Iterator[Vector]:
        """Actions that hold the robot still until the goals are verified, or plainly will not be."""
        until_s = self.time_s + CONFIRMING_S
        while not (self.succeeded or self.error) and self.time_s < until_s:
            yield self.holding()

    def frame(self) -> tuple[Array, Array]:
        """The model's `qpos` and `mocap`, from which an image can be rendered."""
        if simulator := self.session.simulator:
            return simulator.qpos, simulator.mocap
        return frame_of(self.session.assembly, self.world.now)

    def step(self, action: ArrayLike) -> None:
        """Applies an action for one frame. One that breaks the envelope stops the robot, which then takes no more."""
        if self.error:
            return
        try:
            if len(rows := self.vectors.chunk(action)) > 1:
                raise Failure(Code.POLICY, f"a step takes one action, not {len(rows)}")
            targets = self.vectors.unpack(rows[0], self._targets.joints, self.world.base)
            targets = targets._replace(
                joints={name: self._limited(name, each) for name, each in targets.joints.items()}
            )
            aims = {**targets.joints, TORSO: targets.torso}
            for name, safety_filter in self._filters.items():
                safety_filter.aim(aims[name])
            ticks, self._unspent = divmod(self._unspent + round(1 / self._period_s), self.fps)
            self._targets = targets
            for _ in range(ticks):
                self._tick()
                if fault := self.session.supervisor.fault:
                    raise Failure(*fault)
        except Failure as failure:
            self.stop(failure.error)

    def stop(self, error: Error | None = None) -> None:
        """Brings the robot to rest, and keeps each grip."""
        self.error = self.error or error
        self._targets = self._targets._replace(twist=Twist())
        supervisor = self.session.supervisor
        for safety_filter in self._filters.values():
            safety_filter.brake()
        for _ in range(round(STOP_WITHIN_S / self._period_s)):
            if supervisor.at_rest:
                break
            self._tick()
            if fault := supervisor.fault:
                self.error = self.error or Failure(*fault).error

    def _limited(self, resource: str, target: Array) -> Array:
        """A joint target that comes from the tool's, cut short where it would otherwise stop the robot."""
        if self.terms.actions == "joint":
            return target
        target = self._filters[resource].attainable(target)
        if self.terms.actions == "delta":
            return short_of_obstacles(self.world, resource, self._filters[resource], target)
        return target

    def _tick(self) -> None:
        supervisor = self.session.supervisor
        limbs = self.session.assembly.limbs
        cap = self._speed_cap()
        joints = {}
        grips = {}
        for name, safety_filter in self._filters.items():
            safety_filter.speed_cap = cap
            if name == TORSO:
                joints[TORSO] = safety_filter.step()
                continue
            hand = limbs[name].manipulator
            joints[hand.arm_part] = safety_filter.step()
            if hand.grasps:
                grips[hand.gripper_part] = self._targets.grips[name]
        command = Command(joints, grips, controllers=self._base(cap))
        seen = supervisor.observe()
        supervisor.apply(None if supervisor.fault else command)
        self.world.update(self.session.ground_truth())
        self.tracker.look()
        self._denial = self.session.denial() if self.tracker.achieved else None
        if self._on_tick:
            self._on_tick(Tick(seen, command))

    def _base(self, cap: float) -> dict[str, dict[str, float]]:
        twist = self._targets.twist
        chassis = self.session.assembly.robot.body.base
        if not (chassis and cap and any(twist)):
            return {}
        fastest = min(cap, self.terms.bounds.v_max, chassis.max_speed_m_s)
        haste = max(1, math.hypot(*twist[:2]) / fastest, abs(twist.turn_rad_s) / chassis.max_turn_rad_s)
        return {BASE_CONTROLLER: {key: value / haste for key, value in twist._asdict().items()}}

    def _speed_cap(self) -> float:
        """The speed limit: low near a person, and zero when they are nearer yet."""
        world = self.world
        people = self.world.scene.people
        stop_m = float(NEAR_PEOPLE.min_distance or 0)
        slow_m = float(NEAR_PEOPLE.min_slow_distance or 0)
        if not people:
            return math.inf
        near_m_s = float(NEAR_PEOPLE.max_approach_speed or 0)
        if (chassis := world.assembly.robot.body.base) and chassis.legs and any(self._targets.twist):
            near_m_s = spare_speed(near_m_s, chassis.walking.sway)
            stop_m += chassis.sway_m
            slow_m += chassis.sway_m
        arms = [name for limb in world.assembly.limbs.values() for name in limb.roving]
        moving = world.assembly.robot_bodies if any(self._targets.twist) else arms
        distance_m = world.scene.distance_m(world.state(), moving, people, slow_m)
        return 0 if distance_m < stop_m else near_m_s if distance_m < slow_m else math.inf
