"""The state of one compilation, which the lowerers of its calls share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol

from eisa.compiler.configuration import CompileConfig
from eisa.compiler.methods import Method
from eisa.compiler.name_resolution import NameResolver
from eisa.compiler.steps import VERIFY_WITHIN_S, Step, check
from eisa.compiler.transfers import Transfer
from eisa.isa.predicates import AllOf, Landed, Predicate, Relation
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import Call, HandOverCfg
from eisa.program.grasp_state import independent
from eisa.robots.presets.monitors import EffectMonitorRef


class RegisteredCall(Protocol):
    """What the compiler asks of a registered call. `Lowerer` implements it."""

    hand: ClassVar[Literal["empty", "full", "any"]] = "any"  # what the call needs of its hand
    spills: ClassVar[bool] = False  # if so, the held object is carried upright until this call
    pours: ClassVar[bool] = False  # if so, what the held object holds may leave it, for another container
    releases: ClassVar[bool] = False  # if so, the hand is empty afterward
    poised: ClassVar[bool] = False  # if so, where it leaves even an empty hand is its effect

    @property
    def selector(self) -> ResourceSelector:
        """How its steps ask for their hand."""

    def steps(self) -> Iterator[Step]:
        """The call's steps."""

    def wishes(self) -> dict[str, Any]:
        """Preferences for the pick of the held object, if this is its first use."""
        return {}

    def before_pick(self) -> Iterator[Step]:
        """Steps that come before that pick."""
        yield from ()


@dataclass(frozen=True)
class Context:
    """What a lowerer may read, and the little that it writes for later ones."""

    setup: CompileConfig
    names: NameResolver
    transfers: dict[int, Transfer] = field(default_factory=dict)  # by call
    lowerers: dict[int, RegisteredCall] = field(default_factory=dict)  # by call
    notes: dict[str, Any] = field(default_factory=dict)  # free for lowerers to use
    effects: dict[str, Predicate] = field(default_factory=dict)  # by object, the effect that no call has undone yet
    offset_from: dict[str, set[str]] = field(default_factory=dict)  # what stands at an offset from each entity
    methods: dict[int, Method] = field(default_factory=dict)  # by call, where a refusal has chosen one
    other_methods: dict[int, list[Method]] = field(default_factory=dict)  # by call, those besides its usual one

    @cached_property
    def hand_count(self) -> int:
        """How many hands can work at once."""
        return independent(self.setup.hands)

    @cached_property
    def landmark(self) -> EntityRef:
        """Some entity, fixed if possible, for an instruction that must name one and is about none."""
        return EntityRef(id=min(self.names.manifest.entities, key=lambda entity: entity.mobility != "fixed").id)

    def left_in_the_way(self, call: Call) -> ResourceSelector | None:
        """The call's hand, if another may need the room that it takes and its own work is not known to come next."""
        calls = self.setup.program.calls
        hand = self._hand(call)
        if self._is_poised(call) or hand is None or self.hand_count < 2:
            return None
        if call.index + 1 == len(calls) or (after := calls[call.index + 1]).branch != call.branch:
            return hand if call.index + 1 < len(calls) or call.branch is not None else None
        then = self._hand(after)
        if not then or after.id == HandOverCfg.skill:
            return hand
        return None if then.variable == hand.variable or (hand.id and then.id == hand.id) else hand

    def ends_work(self, call: Call) -> bool:
        """Whether the program ends with this call's work by hand, and the hand need not stay where that leaves it."""
        is_last = call.index + 1 == len(self.setup.program.calls) and call.branch is None
        return is_last and self._hand(call) is not None and not self._is_poised(call)

    def _is_poised(self, call: Call) -> bool:
        """Whether it matters where the call leaves its hand."""
        lowerer = self.lowerers.get(call.index)
        return lowerer is not None and (lowerer.poised or (lowerer.hand != "empty" and not lowerer.releases))

    def _hand(self, call: Call) -> ResourceSelector | None:
        owner = self.lowerers.get(call.index) or self.transfers.get(call.index)
        return owner.selector if owner else None

    def note_moved(self, entity: str) -> None:
        """Drops the offsets from an entity that is moved. What stood at one must still rest where it did."""
        for name in self.offset_from.pop(entity, ()):
            if isinstance(claim := self.effects.get(name), AllOf) and isinstance(claim.of[-1], Landed):
                self.effects[name] = claim.of[0]
            elif isinstance(claim, Landed):
                self.effects[name] = claim.model_copy(update={"pose": None})

    def note_poured(self, container: str) -> None:
        """Drops the effects that put something into a container, which is emptied on purpose."""
        for name, claim in list(self.effects.items()):
            if any(relation.object.id == container for relation in claim.find(Relation)):
                del self.effects[name]

    def effect_check(
        self,
        label: str,
        effect: Predicate,
        monitor: EffectMonitorRef,
        least_s: float = 0,
        within_s: float = VERIFY_WITHIN_S,
    ) -> Step:
        """The step that requires an effect for `least_s`, or for the monitor's samples if those take longer."""
        sampled_s = round(((monitor.params.consecutive_samples or 1) - 1) * self.setup.profile.control_period, 9)
        if seconds := max(least_s, sampled_s):
            effect = effect.model_copy(update={"hold_for": Duration(seconds)})
        return check(
            "check", label, "effect_check", effect, within_s + sampled_s if seconds else None, (self.landmark,)
        )
