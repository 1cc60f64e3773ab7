"""The last check on what reaches the drives. It trusts no executor, and is no certified safety system."""

import math
import threading
from dataclasses import replace

from eisa.hardware.arm_limits import ArmGuard
from eisa.hardware.base_limits import base_moves, check_twist
from eisa.hardware.protocol import Command, Driver, Fault, GripCommand, Observation
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.robots.skills.endpoints import BASE_CONTROLLER, JOINT_TRANSPORT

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
        self._arms = {
            part: ArmGuard(assembly.model, limb, self._seen.joints[part], self.info.period_s)
            for part, limb in hands.items()
        }
        self._grippers = assembly.robot.body.grippers
        targets = assembly.robot.skills.targets
        self._controllers = {each.target_id for each in targets if each.transport_id != JOINT_TRANSPORT}
        self._chassis = assembly.robot.body.base
        self._base_moves = False
        self._lock = threading.Lock()
        self._emergency: Fault | None = None
        self._stop: Fault | None = self._seen.fault
        self._calm_s = 0.0

    @property
    def fault(self) -> Fault | None:
        return self._emergency or self._stop

    @property
    def at_rest(self) -> bool:
        return not self._base_moves and all(arm.at_rest for arm in self._arms.values())

    def observe(self) -> Observation:
        """What the driver saw at the end of the last period."""
        seen = self._seen
        fault = self.fault
        return replace(seen, fault=fault) if fault else seen

    def apply(self, command: Command | None) -> None:
        """Runs one period. None stands for an executor that said nothing."""
        with self._lock:
            if command and command.emergency_stop:
                self.emergency_stop("the executor asked for it")
            complaint = self._check(command or Command())
            if self.fault:
                self._calm_down(None if complaint else command)
            elif complaint:
                self._stop = Fault(Code.SUPERVISOR, f"the supervisor stopped the robot: {complaint}")
            if self.fault:
                self._run(Command({part: arm.brake() for part, arm in self._arms.items()}))
            else:
                self._run(self._passed(command or Command()))

    def emergency_stop(self, reason: str) -> None:
        """Takes effect with the next period, and lasts until `reset`. It waits for no lock."""
        self._emergency = self._emergency or Fault(Code.EMERGENCY_STOP, f"emergency stop: {reason}")

    def reset(self) -> None:
        """An operator's release of the emergency stop. Raises `Failure` while the robot still moves."""
        with self._lock:
            if self._emergency:
                if not self.at_rest:
                    raise Failure(Code.EMERGENCY_STOP, "the robot still moves; reset it once it is at rest")
                self._emergency = None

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
        for name, figures in command.controllers.items():
            if name not in self._controllers:
                return f"the command names the controller {name!r}, not one of {sorted(self._controllers)}"
            if not all(isinstance(each, int | float) and math.isfinite(each) for each in figures.values()):
                return f"the figures for {name!r} must be finite numbers"
            if self._chassis and name == BASE_CONTROLLER and (complaint := check_twist(figures, self._chassis)):
                return complaint
        return None

    def _calm_down(self, command: Command | None) -> None:
        """`command` is a sound one, if there is any. The wait lets the executor see the fault before it is gone."""
        asks_rest = command is not None and not (
            command.controllers or any(joints.velocity.any() for joints in command.joints.values())
        )
        self._calm_s = self._calm_s + self.info.period_s if asks_rest and self.at_rest else 0.0
        if self._calm_s >= CALM_S:
            self._stop = None
            self._calm_s = 0.0

    def _passed(self, command: Command) -> Command:
        for part, joints in command.joints.items():
            self._arms[part].follow(joints)
        for part, (gap_m, force_n) in command.grips.items():
            widest_m = self._grippers[part].opening_m
            most_n = self._grippers[part].force_n[1]
            if gap_m > widest_m or force_n > most_n:
                limited = GripCommand(min(gap_m, widest_m), min(force_n, most_n))
                command = replace(command, grips={**command.grips, part: limited})
        return command

    def _run(self, command: Command) -> None:
        self.periods += 1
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
        self._base_moves = base_moves(self._seen.base, seen.base, self.info.period_s)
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
