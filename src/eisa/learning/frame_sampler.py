"""Turns the executor's commands, one a control period, into the targets of a policy's frames."""

from eisa.executor.learned.gripper_actions import NO_GRIP
from eisa.executor.learned.spaces import Targets
from eisa.geometry.transform import Array
from eisa.hardware.protocol import Command, Observation, Twist
from eisa.learning.jaw_ramp import JawRamp
from eisa.model import Assembly
from eisa.robots.skills.endpoints import BASE_CONTROLLER
from eisa.robots.torso import TORSO


class FrameSampler:
    """Gathers the commands of one frame after another. `frames` counts those that are complete."""

    def __init__(self, assembly: Assembly, start: Observation, rate: int, fps: int) -> None:
        self._assembly = assembly
        self._rate = rate
        self._fps = fps
        self._commands = list[Command]()
        self._periods = 0
        self.frames = 0
        hands = (limb.manipulator for limb in assembly.limbs.values() if limb.manipulator.grasps)
        self._ramps = {
            hand.gripper_part: JawRamp(hand.gripper, start.grips[hand.gripper_part], 1 / rate) for hand in hands
        }

    def add(self, command: Command, seen: Observation) -> Targets | None:
        """Takes the command that answers an observation, and gives the targets of the frame that it ends, if any."""
        self._commands.append(command)
        self._periods += 1
        for part, ramp in self._ramps.items():
            ramp.advance(command.grips[part], seen.grips[part].gap_m)
        if (over := self._periods * self._fps - (self.frames + 1) * self._rate) < 0:
            return None
        targets = self._targets(over / self._fps / self._rate)
        self._commands = self._commands[-1:]
        self.frames += 1
        return targets

    def _targets(self, over_s: float) -> Targets:
        """From the last command before the frame and those that reach `over_s` past its end.

        The filter's curve passes through the end of the frame if its control point lies half a frame further.
        """
        commands = self._commands
        last = commands[-1]
        own = commands[1:] if self.frames else commands
        joints = {}
        grips = {}
        for name, limb in self._assembly.limbs.items():
            joints[name] = self._control_point(part := limb.manipulator.arm_part, over_s)
            if (effort := last.joints[part].effort) is not None:  # an action is a position, so it leads by the bend
                joints[name] += effort / self._assembly.model.actuator_gainprm[limb.servos, 0]
            ramp = self._ramps.get(limb.manipulator.gripper_part)
            grips[name] = ramp.command if ramp else NO_GRIP
        twists = (Twist(**each.controllers.get(BASE_CONTROLLER, {})) for each in own)
        targets = Targets(joints, grips, Twist(*(sum(rates) / len(own) for rates in zip(*twists, strict=True))))
        return targets._replace(torso=self._control_point(TORSO, over_s)) if self._assembly.torso else targets

    def _control_point(self, part: str, over_s: float) -> Array:
        position, velocity = self._commands[-1].joints[part]
        then = velocity - (velocity - self._commands[-2:][0].joints[part].velocity) * self._rate * over_s
        return position - (velocity + then) / 2 * over_s + then / self._fps / 2
