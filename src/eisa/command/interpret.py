"""The grammar's entry point: parses a sentence, grounds it in the scene and gives its goals and constraints."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from eisa.command.grounding.errors import Ambiguous
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import LOOSE
from eisa.command.parse.ellipsis import resolve_ellipsis
from eisa.command.parse.parser import Clause, no_goal_for, parse
from eisa.command.semantics.adjuncts import check_in_the_way, grips, without_grip, without_obstacles
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.clause_order import order_clauses, stages_of
from eisa.command.semantics.entailment import Reading
from eisa.command.semantics.manner import constraints_of, speed_limit_m_s
from eisa.command.semantics.mating_verbs import mated, with_named_holes
from eisa.command.semantics.orientation import Turning, with_lasting_orientations
from eisa.command.semantics.prohibitions import barred, forbids, untouched
from eisa.command.semantics.settings import part_way, to_named_state
from eisa.command.semantics.transport_verbs import VERBS
from eisa.command.semantics.word_audit import account, check_words
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import holds
from eisa.scene_graph.goals import BESIDE, PLACING, SETTINGS, GoalPredicate, Intent, Stage
from eisa.scene_graph.graph import SceneGraph

Ask = Callable[[str, Sequence[str]], str | None]  # a question and its options, to the one that is chosen


def interpret(
    sentence: str, scene: SceneGraph, ask: Ask | None = None, protected: frozenset[str] = frozenset()
) -> Intent:
    """The intent of a sentence. Raises `Failure` for what cannot be honored, or an ambiguity that `ask` leaves open."""
    answers: dict[object, str] = {}
    resolver = ReferenceResolver(scene, answers, protected)
    clauses = resolve_ellipsis(parse(sentence, resolver.names.words, resolver.names.nouns))
    while True:
        try:
            return _intent(ReferenceResolver(scene, answers, protected), clauses)
        except Ambiguous as ambiguity:
            if not ask or (answer := ask(ambiguity.question, ambiguity.options)) not in ambiguity.options:
                raise
            answers[ambiguity.key] = answer


def _intent(resolver: ReferenceResolver, clauses: list[Clause]) -> Intent:
    readings = _readings(resolver, clauses)
    if not any(reading.goals for reading in readings):
        raise Failure(Code.PHRASE, "the command says only what not to do")
    steps = [(each.waits, readings[each.clause].goals) for each in order_clauses(clauses)]
    stages = stages_of(with_lasting_orientations(steps, resolver.scene), resolver.scene)
    stages = _without_stale_regions(stages)
    _check_turns(stages)
    _check_finished(stages, resolver)
    intent = Intent(
        stages,
        untouched=tuple(dict.fromkeys(name for reading in readings for name in reading.untouched)),
        max_speed_m_s=speed_limit_m_s([word for clause in clauses for word in clause.words]),
        barred=tuple(dict.fromkeys(goal for reading in readings for goal in reading.barred)),
    )
    intent = replace(intent, constraints=constraints_of(readings, intent))
    return replace(intent, words=account(readings, intent))


def _readings(resolver: ReferenceResolver, clauses: list[Clause]) -> list[Reading]:
    """What each clause asks for. Raises `Failure` for a word that had no part in that."""
    used_words = [set[str]() for _ in clauses]
    bans, staying = _exceptions(resolver, clauses, used_words)
    resolver.excepted = frozenset(staying).union(*bans.values())
    readings = list[Reading]()
    for index, clause in enumerate(clauses):
        resolver.used_words = used_words[index]
        if forbids(clause):
            alone = bans[index] if index in bans else untouched(resolver, clause)
            reading = Reading(resolver, clause, untouched=alone, barred=barred(resolver, clause))
        else:
            reading = _reading(resolver, clause)
        check_words(reading)
        readings.append(reading)
        resolver.mentions.note(reading.goals, resolver.scene, resolver.names)
    return readings


def _check_finished(stages: tuple[Stage, ...], resolver: ReferenceResolver) -> None:
    """Raises for a goal that makes sense only on the way to another, if none follows."""
    scene = resolver.scene
    for name in (goal.subject for stage in stages for goal in stage if goal.relation == "holding"):
        if not scene[name].loose:
            works = scene[name].info.handle or scene[name].hollow
            remedy = "say whether it is to be opened or closed" if works else "it can be pressed, and is let go at once"
            raise Failure(Code.PHRASE, f"cannot hold {name!r}: {remedy}")
    if passing := [goal for goal in Intent(stages).goals if goal in resolver.mentions.passing]:
        raise Failure(Code.PHRASE, f"say where {passing[0].subject!r} goes once it is over {passing[0].object!r}")
    if stray := next((goal for stage in stages for goal in stage if goal in resolver.mentions.unfinished), None):
        raise Failure(Code.PHRASE, f"{stray.subject!r} just stands on {stray.object!r}; say where it is to go")


def _without_stale_regions(stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
    """Drops the region beside an object once that has been moved. Raises `Failure` for a push beside such an object."""
    moved = set[str]()
    result = list[Stage]()
    for stage in stages:
        moved |= {goal.subject for goal in stage if goal.relation in PLACING}
        if adrift := [goal for goal in stage if goal.relation == "pushed" and goal.other in moved]:
            cause = f"cannot push {adrift[0].subject!r} beside {adrift[0].other!r}, whose spot is yet to be chosen"
            raise Failure(Code.PHRASE, f"{cause}; say 'put' to have it lifted")
        stale = [goal for goal in stage if goal.relation in BESIDE and goal.object in moved]
        result.append(tuple(goal._replace(region="") if goal in stale else goal for goal in stage))
    return tuple(result)


def _check_turns(stages: tuple[Stage, ...]) -> None:
    """Raises `Failure` if a mechanism with an angle or a setting has another goal, since that is checked at the end."""
    subjects = [goal.subject for stage in stages for goal in stage]
    for goal in (goal for stage in stages for goal in stage if goal.relation in SETTINGS):
        if subjects.count(goal.subject) > 1:
            how = "turned by an angle" if goal.relation == "turned" else "set"
            raise Failure(Code.PHRASE, f"{goal.subject!r} is {how}, and again; say that in two commands")


def _exceptions(
    resolver: ReferenceResolver, clauses: list[Clause], used_words: list[set[str]]
) -> tuple[dict[int, list[str]], list[str]]:
    """What is not to be touched, by clause, and what is to stay. They bind the whole command wherever they stand."""
    bans = {}
    staying = list[str]()
    noun = ""
    for index, clause in enumerate(clauses):
        resolver.used_words = used_words[index]
        group = clause.parts[0].group if clause.parts else None
        resolver.mentions.noun = noun
        if not group or not group.names or "other" in group.text.split():
            continue
        if forbids(clause):
            bans[index] = untouched(resolver, clause)
            continue
        if clause.verb.sense in ("leave", "keep") and clause.parts[0].phrases:
            with suppress(Failure):  # "leave it on the plate" is a move unless it is there
                staying += parse_arguments(resolver, clause, LOOSE, ())[0][0].things
        noun = resolver.noun_in(group) or noun
    resolver.mentions.noun = ""
    return bans, staying


def _reading(resolver: ReferenceResolver, clause: Clause) -> Reading:
    """What a clause asks for. Its adjuncts come off first, so that its verb sees only objects and places."""
    scene = resolver.scene
    rest, part = without_grip(resolver, clause)
    rest, obstacles = without_obstacles(resolver, rest)
    turning = Turning(resolver, rest)
    goals = _goals(resolver, with_named_holes(resolver, turning.clause))
    goals = [turning.applied(goal) for goal in goals]
    if clause.verb.meaning in ("put", "take"):
        goals = [mated(resolver, clause, goal) for goal in goals]
    check_in_the_way(scene, goals, obstacles)
    return Reading(resolver, clause, goals, untouched=obstacles, grips=grips(scene, goals, part))


def _goals(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    text = clause.verb.text
    if clause.verb.meaning not in VERBS:
        raise no_goal_for(text)
    if settings := to_named_state(resolver, clause):
        return settings
    meant = VERBS[clause.verb.meaning](resolver, clause)
    readings = list(dict.fromkeys(tuple(part_way(goals, clause, resolver.scene)) for goals in meant))
    named = (name for reading in readings for goal in reading for name in goal.entities)
    if region := next((name for name in named if name in resolver.scene.regions), None):
        raise Failure(Code.PHRASE, f"cannot {text} there: {region!r} is a region, and only a place to put things")
    if not readings:
        raise Failure(Code.PHRASE, f"say where to {text} it")
    useful = [reading for reading in readings if not any(holds(goal, resolver.scene) for goal in reading)] or readings
    options = {" and ".join(map(str, each)): each for each in useful}
    return list(options[resolver.one_of(list(options), ("clause", id(clause.parts)), f"what follows {text!r}")])
