"""Settings of a mechanism other than its two ends: a share of its range, a named state, or that of its latch."""

from dataclasses import replace

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import JOINTED, PLACE
from eisa.command.parse.parser import Clause, Part
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.articulation import NEAR
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import LATCHED, UNLATCHED
from eisa.scene_graph.goals import ENDS, GoalPredicate
from eisa.scene_graph.graph import SceneGraph

SHARES = {"quarter": 1 / 4, "third": 1 / 3, "halfway": 1 / 2, "two_thirds": 2 / 3, "three_quarters": 3 / 4}
LITTLE = 0.2  # of the range, from where the part is
SETTING_VERBS = ("put", "turn")


def part_way(goals: list[GoalPredicate], clause: Clause, scene: SceneGraph) -> list[GoalPredicate]:
    """The goals, with "open" or "closed" cut down to the share of the range that the clause gives, if it gives one."""
    shares = [SHARES.get(word, LITTLE) for word in clause.adverbs if word in (*SHARES, "little")]
    if len(shares) > 1:
        raise Failure(Code.PHRASE, "the command gives two amounts; say one")

    def shortened(goal: GoalPredicate) -> GoalPredicate:
        travel = scene.travel(goal.subject) if shares and goal.relation in ENDS else None
        if travel is None or not travel.span:
            return goal
        if "little" in clause.adverbs:
            return _a_little(goal, clause.adverbs["little"], scene)
        return GoalPredicate("set", goal.subject, share=shares[0] if ENDS[goal.relation] == "open" else 1 - shares[0])

    return list(map(shortened, goals))


def _a_little(goal: GoalPredicate, word: str, scene: SceneGraph) -> GoalPredicate:
    """The goal that goes `LITTLE` of the range toward an end, and at most half of the way there."""
    travel = scene.travel(goal.subject)
    assert travel and travel.span
    end = ENDS[goal.relation]
    if scene.state(goal.subject) is None or (scene.state(goal.subject) == end == "closed"):
        raise cannot_honor(word, f"{goal.subject!r} is not seen to have room to move that way")
    now = max(0.0, travel.at(scene.joints[travel.joint.name]) / travel.span)
    step = min(LITTLE, (1 - now) / 2) if end == "open" else -min(LITTLE, now / 2)
    if abs(step) * travel.span < 2 * NEAR[travel.joint.kind]:
        raise cannot_honor(word, f"{goal.subject!r} would move too little to tell; say it without that")
    return GoalPredicate("set", goal.subject, share=round(now + step, 3))


def to_named_state(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The goals of "set the dial to simmer". None for any other clause. Raises `Failure` for a state that it lacks."""
    scene = resolver.scene
    if clause.verb.meaning not in SETTING_VERBS or len(clause.parts) != 1 or not clause.parts[0].phrases:
        return []
    group = clause.parts[0].group
    (*others, last) = clause.parts[0].phrases
    if last.relation != "to" or last.negated or len(last.groups) != 1:
        return []
    said = last.groups[0].text
    having = {
        part: state
        for part in scene.things
        for state in _own_states(scene, part)
        if state.replace("_", " ").casefold() == said
    }
    if not having and (last.groups[0].determiner or resolver.possible(last.groups[0], (), PLACE)):
        return []
    try:
        (arguments,), *_ = parse_arguments(resolver, replace(clause, parts=[Part(group, tuple(others))]), JOINTED, ())
    except Failure:
        return []
    parts = [[part for part in scene.moving_parts(name) if part in having] for name in arguments.things]
    if all(len(each) == 1 for each in parts):
        resolver.mark_used(*said.split())
        return [GoalPredicate("set", part, state=having[part]) for (part,) in parts]
    for name, found in zip(arguments.things, parts, strict=True):
        if not found and not scene[name].loose:
            states = [state for part in scene.moving_parts(name) for state in _own_states(scene, part)]
            has = f"its named states are {', '.join(states)}" if states else "it has no named states"
            raise cannot_honor(said, f"{name!r} has no such state; {has}")
    return []


def latch(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "lock" and "unlock", for a latch or for what it bars."""
    scene = resolver.scene
    state = LATCHED if clause.verb.meaning == "latch" else UNLATCHED
    goals = []
    (arguments,), *_ = parse_arguments(resolver, clause, JOINTED, ())
    for name in arguments.things:
        joints = [joint for part in scene.moving_parts(name) for joint in scene[part].info.joints]
        bars = {bar.entity for joint in joints for bar in joint.latches}
        latches = sorted(bars | {part for part in scene.moving_parts(name) if state in _own_states(scene, part)})
        if not latches:
            raise Failure(Code.PHRASE, f"cannot {clause.verb.text} {name!r}: it has no latch", word=clause.verb.text)
        _check_stays(scene, latches, state)
        goals += [GoalPredicate("set", each, state=state) for each in latches]
    yield goals


def _check_stays(scene: SceneGraph, latches: list[str], state: str) -> None:
    """Raises if a latch would spring back."""
    for thing in scene.things.values():
        for bar in (bar for joint in thing.info.joints for bar in joint.latches if bar.entity in latches):
            if state == UNLATCHED and bar.returns_to is not None:
                raise Failure(Code.PHRASE, f"{bar.entity!r} springs back as soon as it is let go; say 'open' instead")


def _own_states(scene: SceneGraph, name: str) -> list[str]:
    travel = scene.travel(name)
    return [state.name for state in travel.joint.states] if travel else []
