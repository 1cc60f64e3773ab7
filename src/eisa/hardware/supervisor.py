"""The last check on what reaches the drives. It trusts no executor, and is no certified safety system."""

import math
import threading
from collections.abc import Mapping
from dataclasses import replace

from eisa.hardware.arm_limits import ArmGuard, JointGuard
from eisa.hardware.base_limits import check_twist
from eisa.hardware.end_effector import end_effector
from eisa.hardware.joint_group import BaseGroup
from eisa.hardware.protocol import Command, Driver, Fault, JointCommand, Observation
from eisa.hardware.torso_limits import TorsoGuard
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.robots.skills.endpoints import BASE_CONTROLLER, JOINT_TRANSPORT
from eisa.robots.torso import TORSO

CALM_S = 0.1  # of rest, with an executor that asks for rest, before a stop that does not latch is over


class Supervisor:
    """A driver around a driver. Sound commands pass unchanged; anything else brakes every arm and keeps each grip.

    Any thread may call it. `periods` counts those that it has run.
    """

    def __init__(self, driver: Driver, assembly: Assembly) -> None:
        self.info = driver.info
        self.periods = 0
        self._driver = driver
        self._seen = driver.observe()
        hands = {limb.manipulator.arm_part: limb for limb in assembly.limbs.values()}
        self._arms: dict[str, JointGuard] = {
            part: ArmGuard(assembly.model, limb, self._seen.joints[part], self.info.period_s)
            for part, limb in hands.items()
        }
        self._torso = None
        if assembly.torso:
            self._torso = TorsoGuard(assembly.model, assembly.torso, self._seen.joints[TORSO], self.info.period_s)
            self._arms[TORSO] = self._torso
        grasping = [each for each in assembly.robot.manipulators.values() if each.grasps]
        self._grippers = {each.gripper_part: end_effector(each) for each in grasping}
        self._synergies = {each.gripper_part: tuple(each.hand.synergies if each.hand else ()) for each in grasping}
        targets = assembly.robot.skills.targets
        self._controllers = {each.target_id for each in targets if each.transport_id != JOINT_TRANSPORT}
        self._chassis = assembly.robot.body.base
        self._base = assembly.base and BaseGroup(assembly.base)
        self._base_moves = False
        self._base_is_driven = False
        self._lock = threading.Lock()
        self._emergency: Fault | None = None
        self._stop: Fault | None = self._seen.fault
        self._calm_s = 0.0

    @property
    def fault(self) -> Fault | None:
        """Why the robot is being stopped, if it is."""
        return self._emergency or self._stop

    @property
    def at_rest(self) -> bool:
        """Whether every arm and the base stand still."""
        return not (self._base_moves or self._base_is_driven) and all(arm.at_rest for arm in self._arms.values())

    def observe(self) -> Observation:
        """What the driver saw at the end of the last period. No other fault hides a fall."""
        seen = self._seen
        fault = self.fault
        has_fallen = seen.fault and seen.fault.code == Code.FALL
        return replace(seen, fault=fault) if fault and not has_fallen else seen

    def apply(self, command: Command | None) -> None:
        """Runs one period. None stands for an executor that said nothing."""
        with self._lock:
            if command and command.emergency_stop:
                self.emergency_stop("the executor asked for it")
            complaint = self._check(command or Command())
            if command is None and self._base_is_driven:
                complaint = complaint or "the executor fell silent while the base moved"
            if self.fault:
                self._calm_down(None if complaint else command)
            elif complaint:
                self._stop = Fault(Code.SUPERVISOR, f"the supervisor stopped the robot: {complaint}")
            if self.fault:
                self._run(self._braking())
            else:
                self._run(self._passed(command or Command()))

    def emergency_stop(self, reason: str) -> None:
        """Stops the robot from the next period until `reset`. It waits for no lock."""
        self._emergency = self._emergency or Fault(Code.EMERGENCY_STOP, f"emergency stop: {reason}")

    def reset(self) -> None:
        """An operator's release of the emergency stop. Raises `Failure` while the robot still moves."""
        with self._lock:
            if self._emergency:
                if not self.at_rest:
                    raise Failure(Code.EMERGENCY_STOP, "the robot still moves; reset it once it is at rest")
                self._emergency = None

    def allow_deflection(self) -> None:
        """For a source that commands only positions, such as a learned policy, which pushes by aiming past its arm.

        A soft servo may then trail by as much as the arm's rated force bends it.
        """
        for arm in self._arms.values():
            if isinstance(arm, ArmGuard):
                arm.allow_deflection()

    def _check(self, command: Command) -> str | None:
        for part, arm in self._arms.items():
            if part not in command.joints:
                if any(arm.velocity):
                    return f"the executor fell silent while {part!r} moved"
            elif complaint := arm.check_command(command.joints[part]):
                return complaint
        if not (command.joints.keys() <= self._arms.keys() and command.grips.keys() <= self._grippers.keys()):
            return f"the command names {[*command.joints, *command.grips]}, not {[*self._arms, *self._grippers]}"
        for part, grip in command.grips.items():
            try:
                sound = 0 <= grip.gap_m < math.inf and 0 <= grip.force_n < math.inf
            except (AttributeError, TypeError, ValueError):
                sound = False
            if not sound:
                return f"the gap and force for {part!r} must be finite and not negative"
            if (synergy := getattr(grip, "synergy", None)) is not None and synergy not in self._synergies[part]:
                return f"the command names the synergy {synergy!r}; {part!r} has {list(self._synergies[part])}"
        return self._check_controllers(command.controllers) if command.controllers else None

    def _check_controllers(self, controllers: Mapping[str, Mapping[str, float]]) -> str | None:
        for name, values in controllers.items():
            if name not in self._controllers:
                return f"the command names the controller {name!r}, not one of {sorted(self._controllers)}"
            if not all(isinstance(value, int | float) and math.isfinite(value) for value in values.values()):
                return f"the values for {name!r} must be finite numbers"
            if self._chassis and name == BASE_CONTROLLER and (complaint := check_twist(values, self._chassis)):
                return complaint
            if self._torso and name == BASE_CONTROLLER and (complaint := self._torso.check_twist(values)):
                return complaint
        return None

    def _calm_down(self, command: Command | None) -> None:
        """Ends a stop after a while at rest, so that the executor sees the fault first. `command` is sound."""
        asks_rest = command is not None and not (command.controllers or any(map(_asks_work, command.joints.values())))
        self._calm_s = self._calm_s + self.info.period_s if asks_rest and self.at_rest else 0.0
        if self._calm_s >= CALM_S:
            self._stop = None
            self._calm_s = 0.0

    def _braking(self) -> Command:
        """One period of a stop. Arms that hold one load between them take as long as each other, and so keep it."""
        arms = self._arms.values()
        together_s = max(arm.stopping_s for arm in arms) if any(arm.holding is not None for arm in arms) else 0.0
        return Command({part: arm.brake(together_s) for part, arm in self._arms.items()})

    def _passed(self, command: Command) -> Command:
        silent = [part for part, arm in self._arms.items() if arm.holding is not None and part not in command.joints]
        if silent:  # an arm that is left out goes on holding its load
            command = replace(command, joints={**command.joints, **{part: self._arms[part].brake() for part in silent}})
        for part, joints in command.joints.items():
            self._arms[part].follow(joints)
        for part, grip in command.grips.items():
            if (limited := self._grippers[part].limit(grip)) is not grip:
                command = replace(command, grips={**command.grips, part: limited})
        return command

    def _run(self, command: Command) -> None:
        self.periods += 1
        self._base_is_driven = any(command.controllers.get(BASE_CONTROLLER, {}).values())
        try:
            self._driver.apply(command)
            self._take_in(self._driver.observe())
        except OSError as error:
            self._lose_touch(f"the driver failed: {error}")

    def _take_in(self, seen: Observation) -> None:
        for part, arm in self._arms.items():
            try:
                complaint = arm.check_state(seen.joints[part])
            except (KeyError, ValueError) as error:
                return self._lose_touch(seen.fault.message if seen.fault else f"the driver lost {part!r}: {error}")
            if complaint:
                arm.give_way()
                self._stop = self._stop or Fault(Code.SUPERVISOR, f"the supervisor stopped the robot: {complaint}")
                self._calm_s = 0.0
        self._base_moves = bool(self._base and not self._base.at_rest(self._seen, seen, self.info.period_s))
        self._seen = seen
        if seen.fault:
            self._stop = seen.fault
            self._calm_s = 0.0
        return None

    def _lose_touch(self, cause: str) -> None:
        """Repeats the last sound observation, and keeps its clock going so that waits above still end."""
        self._stop = Fault(Code.DRIVE_FAULT, cause)
        self._calm_s = 0.0
        self._seen = replace(self._seen, time_s=round(self._seen.time_s + self.info.period_s, 9))


def _asks_work(command: JointCommand) -> bool:
    """Whether it has an arm move, or exert an effort for more than to hold its load."""
    effort = None if getattr(command, "holds", False) else getattr(command, "effort", None)
    return bool(command.velocity.any() or (effort is not None and effort.any()))
