"""What each opcode does when it is bound to both hands."""

from typing import Any

from eisa.executor.opcodes.base import Motion
from eisa.executor.two_handed.carry import PairCarry
from eisa.executor.two_handed.configure import PairConfigure
from eisa.executor.two_handed.grasp import PairGrasp
from eisa.executor.two_handed.motion import PairMotion
from eisa.executor.two_handed.reach import PairReach
from eisa.executor.two_handed.release import PairRelease
from eisa.isa.references import BOTH_HANDS

FORMS: dict[str, type[PairMotion]] = {
    "REACH": PairReach,
    "GRASP": PairGrasp,
    "CARRY": PairCarry,
    "RELEASE": PairRelease,
    "CONFIGURE": PairConfigure,
}


def two_handed(motion: Motion[Any]) -> PairMotion | None:
    """A motion's two-handed form, if it has one and the robot can work with both hands."""
    form = FORMS.get(motion.instruction.opcode)
    return form(motion) if form and any(each.id == BOTH_HANDS for each in motion.profile.resources) else None
