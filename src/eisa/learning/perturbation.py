"""The noise of one demonstration: pushes on each arm, and grasps that slip."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.api.session import Session
from eisa.executor.learned.spaces import Targets
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.hardware.protocol import Command, GripCommand
from eisa.learning.noise import AHEAD_S, Pushes, room_m
from eisa.learning.rollout import Rollout
from eisa.learning.slip import Slips


class Leeway(NamedTuple):
    """What the twin tells of one frame, by hand: the room to push it in, and the command that its jaws got."""

    rooms_m: Mapping[str, float]
    grips: Mapping[str, GripCommand]


class Perturbation:
    """Perturbs a rollout whose expert works in a `twin`, which must be `frames_ahead`.

    The twin is never pushed, so its path is the one to steer back to. A slip happens in both, and the expert sees it.
    What bears only so much force is never let slip.
    """

    def __init__(self, twin: Session, rollout: Rollout, level: float, seed: int) -> None:
        self._twin = twin
        self._world = WorldModel(twin.assembly, twin.driver.info, twin.executor.epoch_s)
        self._limbs = twin.assembly.limbs
        slips, *pushes = np.random.default_rng([seed, 8]).spawn(1 + len(self._limbs))
        self._slips = Slips(0 if rollout.terms.max_grip_n else level, slips)
        self._pushes = {
            name: Pushes(rollout, name, level, random) for name, random in zip(self._limbs, pushes, strict=True)
        }
        self._last: Mapping[str, Array] = {name: rollout.world.joints(name) for name in self._limbs}
        self.frames_ahead = round(AHEAD_S * rollout.fps)

    def slipped(self, command: Command) -> Command:
        """The expert's command as the twin gets it."""
        parts = {limb.manipulator.gripper_part: name for name, limb in self._limbs.items()}
        return replace(command, grips={at: self._slips.applied(parts[at], grip) for at, grip in command.grips.items()})

    def leeway(self, planned: Targets) -> Leeway:
        """Looks at the twin as a frame ends."""
        world = self._world
        world.update(self._twin.shown())
        held = self._twin.executor.snapshot().held
        rooms_m = dict.fromkeys(self._limbs, 0.0)
        for name, joints in planned.joints.items():
            if share := self._pushes[name].share_of_room(self._last[name], joints):
                rooms_m[name] = share * room_m(world, name, [held[name]] if name in held else [])
        self._last = planned.joints
        grips = {name: self._slips.applied(name, grip) for name, grip in planned.grips.items()}
        self._slips.look(world, held)
        return Leeway(rooms_m, grips)

    def step(self, planned: Targets, ahead: Sequence[Leeway]) -> tuple[Targets, Targets]:
        """The expert's correction in a frame, and what is applied. `ahead` begins with that frame's leeway."""
        corrected = {}
        pushed = {}
        for name, pushes in self._pushes.items():
            corrected[name], pushed[name] = pushes.step(planned.joints[name], [each.rooms_m[name] for each in ahead])
        return planned._replace(joints=corrected), planned._replace(joints=pushed, grips=ahead[0].grips)
