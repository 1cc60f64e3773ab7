"""What a graph's structure says: its edges by node, its policy on failure, and which resources fit a selector."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from eisa.executor.opcodes.base import Motion, not_held
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.graph import ActionGraph, Edge
from eisa.isa.orientation import Orientation
from eisa.isa.parameters import SUPPORT, Carry
from eisa.isa.references import BOTH_HANDS, ResourceSelector


class GraphIndex:
    """A graph's edges by node. `bound`, wherever it is asked for, gives the resource of each binding variable."""

    def __init__(self, graph: ActionGraph, profile: CapabilityProfile) -> None:
        self.graph = graph
        self._profile = profile
        self.edges_to: dict[str, list[Edge]] = defaultdict(list)
        self.edges_from: dict[str, list[Edge]] = defaultdict(list)
        for edge in graph.edges:
            self.edges_to[edge.target].append(edge)
            for source in edge.sources:
                self.edges_from[source].append(edge)

    @cached_property
    def references(self) -> list[str]:
        """The nodes that the turn of some CARRY counts from."""
        goals = (node.parameters.goal for node in self.graph.nodes if isinstance(node.parameters, Carry))
        return sorted({goal.since for goal in goals if isinstance(goal, Orientation) and goal.since})

    def survives(self, name: str, error: Error) -> bool:
        """Whether the nodes that have not started go on after this failure."""
        provided = any(
            edge.type in ("AFTER_TERMINAL", "JOIN_ANY") or (edge.code and error.matches(edge.code))
            for edge in self.edges_from[name]
        )
        return self.graph.on_failure == "continue" or (self.graph.on_failure != "stop" and provided)

    def does_without(self, name: str, error: Error) -> bool:
        """Whether the graph has a use even if this node fails. A clean-up after it is none, if others need it."""
        kinds = {edge.type for edge in self.edges_from[name]}
        only_cleans_up = "AFTER_TERMINAL" in kinds and kinds & {"AFTER_SUCCESS", "JOIN_ALL"} and "ON_ERROR" not in kinds
        return self.survives(name, error) and not (only_cleans_up and self.graph.on_failure != "continue")

    def descendants(self, name: str) -> set[str]:
        """The nodes that wait for this one, directly or not."""
        found = set[str]()
        pending = [name]
        while pending:
            fresh = {edge.target for edge in self.edges_from[pending.pop()]} - found
            found |= fresh
            pending += fresh
        return found

    def fitting(self, selector: ResourceSelector, bound: Mapping[str, str]) -> list[str]:
        """The resources that fit a selector, given what its variables are bound to."""
        chosen = bound.get(selector.variable or "")
        if chosen == BOTH_HANDS:
            selector = selector.model_copy(update={"id": selector.id or chosen})
        named = {bound.get(name, name) for name in selector.apart_from}
        resources = self._profile.resources
        taken = {claim for each in resources if not named.isdisjoint((each.id, *each.aliases)) for claim in each.claims}
        return [
            each.id
            for each in resources
            if each.fits(selector) and chosen in (None, each.id) and taken.isdisjoint(each.claims)
        ]

    def allows_both_hands(self, motion: Motion[Any], bound: Mapping[str, str]) -> bool:
        """Whether a motion's selector leaves the executor free to bind both hands, and the motion could use them."""
        agent = motion.agent
        if isinstance(agent, str) or agent.id or agent.apart_from or agent.variable in bound:
            return False
        stands_in = motion.two_handed is not None and motion.two_handed.may_stand_in
        return stands_in and bool(self.fitting(agent.model_copy(update={"id": BOTH_HANDS}), bound))

    def candidates(
        self, motion: Motion[Any], holder: Callable[[str], str | None], bound: Mapping[str, str]
    ) -> list[str]:
        """The resources that could make a motion. `holder` names an entity's hand. Raises if there is none."""
        if isinstance(agent := motion.agent, str):
            if (resource := holder(agent)) is None:
                raise not_held(agent)
            return [resource]
        if not (fitting := self.fitting(agent, bound)):
            cause = f"no resource fits {agent.to_wire(brief=True)}, given what the plan's variables are bound to"
            raise Failure(Code.RESOURCE, cause)
        is_asked = motion.two_handed and motion.two_handed.is_asked_for
        if is_asked and fitting != [BOTH_HANDS] and not self.allows_both_hands(motion, bound):
            cause = f"the intent {SUPPORT!r} takes both hands, which {agent.to_wire(brief=True)} cannot be bound to"
            raise Failure(Code.RESOURCE, cause)
        if not (able := [each for each in fitting if each in (BOTH_HANDS, *(motion.able or fitting))]):
            cause = f"{fitting[0]!r} cannot do this {motion.instruction.opcode}; only {' or '.join(motion.able)} can"
            raise Failure(Code.RESOURCE, cause)
        return able

    def _awaited(self, name: str) -> tuple[int, int]:
        """The most sources of one of its edges, and their count. A join comes after the other nodes that it awaits."""
        return max(len(edge.sources) for edge in self.edges_to[name]), len(self.edges_to[name])

    def successors(self, name: str) -> Iterator[str]:
        """The nodes that follow its success, along one line."""
        while len(targets := {edge.target for edge in self.edges_from[name] if edge.type != "ON_ERROR"}) >= 1:
            name = min(sorted(targets), key=self._awaited)
            yield name
