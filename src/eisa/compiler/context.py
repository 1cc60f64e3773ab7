"""All that a lowerer may read, and the little that it writes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from eisa.compiler.configuration import CompileConfig
from eisa.compiler.name_resolution import Names
from eisa.compiler.steps import VERIFY_WITHIN_S, Step, check
from eisa.compiler.transfers import Transfer
from eisa.isa.predicates import AllOf, Landed, Predicate, Relation
from eisa.isa.quantities import Duration
from eisa.isa.references import ResourceSelector
from eisa.program import Call, HandOverCfg
from eisa.program.grasp_state import independent
from eisa.robots.presets.monitors import EffectMonitorRef

if TYPE_CHECKING:
    from eisa.compiler.calls import Lowerer


@dataclass(frozen=True)
class Context:
    """`standing` holds, for each object, what the calls so far have made true of it and not undone.

    `transfers` and `lowerers` go by the index of a call. In `notes` a lowerer leaves what a later one must know.
    """

    setup: CompileConfig
    names: Names
    transfers: dict[int, Transfer] = field(default_factory=dict)
    lowerers: "dict[int, Lowerer[Any]]" = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    standing: dict[str, Predicate] = field(default_factory=dict)
    offset_from: dict[str, set[str]] = field(default_factory=dict)  # what stands at an offset from each entity
    may_relay: set[int] = field(default_factory=set)  # the places that another arm could finish

    def left_in_the_way(self, call: Call) -> ResourceSelector | None:
        """The call's hand, if another may need the room that it takes: unless its own work is known to come next."""
        calls = self._calls
        hand = self._hand(call)
        lowerer = self.lowerers.get(call.index)
        poised = lowerer and lowerer.hand != "empty" and not lowerer.releases  # where the call has left it matters
        if poised or hand is None or self._hands < 2:
            return None
        if call.index + 1 == len(calls) or (after := calls[call.index + 1]).branch != call.branch:
            return hand if call.index + 1 < len(calls) or call.branch is not None else None
        then = self._hand(after)
        same = (
            then
            and after.id != HandOverCfg.skill
            and (then.variable == hand.variable or (hand.id and then.id == hand.id))
        )
        return None if same else hand

    @cached_property
    def _calls(self) -> list[Call]:
        return self.setup.program.calls

    @cached_property
    def _hands(self) -> int:
        return independent(self.setup.hands)

    def _hand(self, call: Call) -> ResourceSelector | None:
        owner = self.lowerers.get(call.index) or self.transfers.get(call.index)
        return owner.selector if owner else None

    def note_moved(self, entity: str) -> None:
        """What was set down beside or on this need no longer be at that offset, but must still rest where it did."""
        for name in self.offset_from.pop(entity, ()):
            if isinstance(claim := self.standing.get(name), AllOf) and isinstance(claim.of[-1], Landed):
                self.standing[name] = claim.of[0]

    def note_poured(self, container: str) -> None:
        """What was put into it is taken out on purpose."""
        for name, claim in list(self.standing.items()):
            if any(relation.object.id == container for relation in claim.find(Relation)):
                del self.standing[name]

    def effect_check(self, label: str, effect: Predicate, monitor: EffectMonitorRef, least_s: float = 0) -> Step:
        """Requires the effect for `least_s`, or for as many samples as the monitor wants if that is longer."""
        sampled_s = round(((monitor.params.consecutive_samples or 1) - 1) * self.setup.profile.control_period, 9)
        if seconds := max(least_s, sampled_s):
            effect = effect.model_copy(update={"hold_for": Duration(seconds)})
        return check("check", label, "effect_check", effect, VERIFY_WITHIN_S + sampled_s if seconds else None)
