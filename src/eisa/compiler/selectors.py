"""How a graph asks for the hand of each call."""

from eisa.isa.capability import CapabilityProfile
from eisa.isa.references import END_EFFECTOR, ResourceSelector
from eisa.program import Call, Program
from eisa.robots.skills import GRASP_CAPABILITY


class Selectors:
    """Makes the resource selectors of a program. A parallel branch that names no hand gets one that no other has.

    They ask for a hand that can grasp. Where some arm has no gripper, that is left to each instruction's opcode.
    """

    def __init__(self, program: Program, profile: CapabilityProfile) -> None:
        arms = (each for each in profile.resources if END_EFFECTOR in each.roles)
        self._capabilities = (GRASP_CAPABILITY,) if all(GRASP_CAPABILITY in each.capabilities for each in arms) else ()
        self._branches: dict[int, tuple[str, tuple[str, ...]]] = {}
        for segment in (each for each in program.segments if each.barrier):
            variables = {call.branch: f"segment{segment.index}.branch{call.branch}" for call in segment.calls}
            named = sorted({(call.branch or 0, name) for call in segment.calls for name in call.cfg.resources.values()})
            for call in segment.calls:
                own = variables[call.branch]
                others = [variable for variable in variables.values() if variable != own]
                self._branches[call.index] = own, (*others, *(name for at, name in named if at != call.branch))

    def of(self, call: Call, resource: str | None, *, besides: ResourceSelector | None = None) -> ResourceSelector:
        """The selector for a call's hand, or for its second hand `besides` the first."""
        variable, apart = self._branches.get(call.index, ("", ()))
        if resource or besides or not variable:
            variable = f"{'taker' if besides else 'hand'}{call.index}"
        apart = () if resource else (*apart, *([besides.variable] if besides and besides.variable else ()))
        more = {"apart_from": apart} if apart else {}
        return ResourceSelector(
            role=END_EFFECTOR, capabilities=self._capabilities, id=resource, variable=variable, **more
        )
