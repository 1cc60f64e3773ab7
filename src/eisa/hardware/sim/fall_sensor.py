"""Notices that a base which stands by contact alone has fallen."""

import math

import mujoco

from eisa.hardware.protocol import Fault
from eisa.hardware.sim.legs.posture import Posture
from eisa.isa.errors import Code
from eisa.model.mobile_base import Base

TILT_RAD = 0.8
SUNK = 0.35  # of the trunk's standing height
REMEDY = "stand it up, and start its driver anew"


class FallSensor:
    """Compares the trunk with its posture, or any between that and upright, as a gait rises to step. `fault` lasts."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self.fault: Fault | None = None

    def update(self, data: mujoco.MjData, posture: Posture) -> None:
        """Takes a reading. A wheeled base has the default posture."""
        if not self.fault and (cause := self._cause(data, posture)):
            self.fault = Fault(Code.FALL, f"the robot has fallen: {cause}; {REMEDY}")

    def _cause(self, data: mujoco.MjData, posture: Posture) -> str | None:
        base = self._base
        up_x, _, up_z = data.xmat[base.body, 6:].tolist()
        least_rad, most_rad = sorted((0.0, posture.pitch_rad))
        meant_rad = min(max(math.atan2(-up_x, up_z), least_rad), most_rad)
        upright = up_z * math.cos(meant_rad) - up_x * math.sin(meant_rad)
        if upright < math.cos(TILT_RAD):
            return f"it tilted by {math.acos(max(upright, -1)):.2f} rad, over {TILT_RAD} rad"
        if base.legs:
            standing_m = base.trunk.position.item(2)
            height_m = data.xpos.item(base.body, 2) - min(data.site_xpos.item(sole, 2) for sole in base.legs.soles)
            if (sunk_m := standing_m + posture.up_m - height_m) > SUNK * standing_m:
                return f"its trunk sank by {sunk_m:.2f} m, over {SUNK * standing_m:.2f} m"
        return None
