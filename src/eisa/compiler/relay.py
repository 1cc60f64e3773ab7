"""A pick and a place that no one arm can do: the first sets the object down on the way, and another takes it on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import cast

from eisa.compiler.context import Context
from eisa.compiler.embodiment_steps import make_way
from eisa.compiler.pick import take
from eisa.compiler.place import clear_of
from eisa.compiler.steps import Step
from eisa.isa.errors import Error
from eisa.isa.goals import RelationGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.parameters import Carry, Release
from eisa.program import Call, PickCfg, PlaceCfg
from eisa.program.grasp_state import independent

NOTE = "may_relay"
MOST_RELAYS = 8  # each costs one more rehearsal


def plan_relays(context: Context, wanted: Collection[int]) -> set[int]:
    """Gives each wanted place a hand of its own. Returns the others that could have one, since no hand is named."""
    setup = context.setup
    open_places = set[int]()
    for pick, place in pairwise(setup.program.calls if independent(setup.hands) > 1 else ()):
        if not (
            isinstance(pick.cfg, PickCfg) and isinstance(place.cfg, PlaceCfg) and pick.branch is place.branch is None
        ):
            continue
        transfer = context.transfers[place.index]
        if transfer.pick is not pick or transfer.resource or transfer.keeps_heading:
            continue
        if place.index in wanted:
            transfer.giver = transfer.selector
            transfer.selector = setup.selectors.of(pick, None, besides=transfer.selector)
        else:
            open_places.add(place.index)
    return open_places


def relay(call: Call, context: Context) -> Iterator[Step]:
    """What comes before a place's own steps, if its hand is not the one that picked."""
    if not isinstance(call.cfg, PlaceCfg) or not (giver := (transfer := context.transfers[call.index]).giver):
        return
    entity = transfer.object
    label = f"pass {transfer.object.id} to the other arm"
    staged = Carry(object=entity, goal=RelationGoal(relation="staged", entity=entity))
    yield Step("stage", label, staged, preferences={"final_goal": transfer.goal})
    yield Step("give", label, Release(object=entity))
    yield Step("leave", label, clear_of(giver, entity))
    yield from (replace(step, name="retire") for step in make_way(label, giver, context.setup.profile))
    yield from take(transfer.pick, context, label, transfer.selector)


@dataclass
class Relays:
    """The `places` that refusals have shown to need one. `error` is the last refusal that no relay has met."""

    error: Error
    places: list[int] = field(default_factory=list)

    def learn(self, graph: ActionGraph, refusal: Error) -> bool:
        """Whether one more relay may meet this refusal."""
        notes = next((node.metadata for node in graph.nodes if node.name == refusal.details.get("node_id")), {})
        call = cast(int, notes.get("call", 0))
        if self.places and call <= self.places[-1]:
            return self._give_up(f"a relay between the arms does not help: {refusal.message}")
        self.error = refusal
        if not refusal.matches("PLANNING") or NOTE not in notes:
            return False
        if len(self.places) == MOST_RELAYS:
            return self._give_up(f"a program has at most {MOST_RELAYS} relays between the arms, so split it")
        self.places.append(call)
        return True

    def _give_up(self, why: str) -> bool:
        self.error = self.error.model_copy(update={"message": f"{self.error.message}; {why}"})
        return False
