"""Plays the scripts against the simulator. They write applied forces and mocap poses, and nothing else."""

import math
from collections.abc import Callable, Sequence
from random import Random

import mujoco

from eisa.hardware.sim.disturbances.block import block
from eisa.hardware.sim.disturbances.jostle import jostle
from eisa.hardware.sim.disturbances.person import person
from eisa.hardware.sim.disturbances.script import Disturbance, Script, chosen, random_stream
from eisa.hardware.sim.disturbances.shove import shove
from eisa.hardware.sim.disturbances.state_view import StateView
from eisa.hardware.sim.disturbances.topple import topple
from eisa.hardware.sim.disturbances.tug import tug
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly

SCRIPTS: dict[str, Callable[[StateView, Random], Script]] = {
    "shove": shove,
    "tug": tug,
    "block": block,
    "person": person,
    "topple": topple,
    "jostle": jostle,
}


class Scenario:
    """Plays each kind once. The assembly's scene must come from `with_props`, with the same kinds and seed."""

    def __init__(self, assembly: Assembly, kinds: Sequence[str], seed: int) -> None:
        self.log: list[Disturbance] = []
        self._assembly = assembly
        self._kinds = chosen(kinds, seed)
        if "jostle" in self._kinds and not assembly.base:
            cause = f"the disturbance 'jostle' shoves a mobile base, and {assembly.robot.id} has none"
            raise InputError(cause, code=Code.FEATURE)
        self._seed = seed
        self._due_s: dict[Script, float] = {}

    def __call__(self, data: mujoco.MjData) -> None:
        """Acts before a physics step."""
        if not self._due_s:
            view = StateView(self._assembly, data, self.log)
            self._due_s = {SCRIPTS[kind](view, random_stream(kind, self._seed)): 0.0 for kind in self._kinds}
        now_s = data.time
        for script, due_s in self._due_s.items():
            if now_s >= due_s - 1e-9:
                self._due_s[script] = now_s + next(script, math.inf)
