"""The verbs that move objects, such as put, take, stack and push, and the table of all verbs."""

from collections.abc import Callable
from dataclasses import replace

from eisa.command.grounding.destinations import LEADS, RELATIONS, RESTS, Destination
from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, HANDLED, LOOSE, Role
from eisa.command.parse.parser import Clause, Part, Phrase
from eisa.command.semantics import knob_verbs, mating_verbs, pointing_verbs, posture_verbs, settings, tool_verbs
from eisa.command.semantics.arguments import DIRECTED, VerbArguments, parse_arguments
from eisa.command.semantics.arrangement_verbs import distribute, swapped, tower, unstacked, without_tower
from eisa.command.semantics.delivery_verbs import delivered
from eisa.command.semantics.implicit_destinations import matches, with_implied, without_destination
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of, surface_beside
from eisa.scene_graph.goals import SIDES, GoalPredicate

Verb = Callable[[ReferenceResolver, Clause], Readings]
FLUSH_M = 0.005  # a step that a pushed thing gets over


def _put(resolver: ReferenceResolver, clause: Clause) -> Readings:
    sense = clause.verb.sense
    parts = clause.parts
    if pointing_verbs.moves_the_hand(resolver, clause):
        yield from pointing_verbs.reach(resolver, clause)
    elif held := pointing_verbs.held_over(resolver, clause):
        yield held
    elif sense == "turn":  # where it is, unless a place is named that it cannot be describing
        yield from _moved(resolver, clause, parse_arguments(resolver, clause, LOOSE, ("onto", "into")))
    elif sense == "move" and parts and not parts[0].group and parts[0].phrases[0].groups:
        yield from tool_verbs.go(resolver, clause)
    elif sense in ("clear", "tidy") and not _names_loose(resolver, clause):
        yield from _empty(resolver, clause)
    elif clause.verb.text.startswith("nest") and sense == "insert" and not any(part.phrases for part in parts):
        yield from ([goal._replace(relation="inside") for goal in goals] for goals in _stack(resolver, clause))
    elif "together" in clause.adverbs:
        yield from _stack(resolver, clause)
    elif sense in ("move", "lower") and (sliding := tool_verbs.slid(resolver, clause)):
        yield sliding
    elif sense == "move" and any(each.relation == "over" for part in parts for each in part.phrases[-1:]):
        raise cannot_honor("over", "that may be in the air; say 'put ... on', or 'hold ... over'")
    elif sense == "give" or "here" in clause.adverbs:  # "the can on the plate" then says which can
        yield from _moved(resolver, clause, parse_arguments(resolver, clause, LOOSE, DIRECTED))
    else:
        yield from _moved(resolver, clause, parse_arguments(resolver, with_implied(resolver, clause), LOOSE, LEADS))


def _take(resolver: ReferenceResolver, clause: Clause) -> Readings:
    phrases = [phrase for part in clause.parts for phrase in part.phrases]
    where = [phrase for phrase in phrases if not phrase.relative and phrase.relation not in ("from", "of")]
    lifted = tool_verbs.slid(resolver, clause) if clause.verb.sense == "lift" else []
    if goals := lifted or pointing_verbs.held_over(resolver, clause):
        yield goals
        return
    if clause.verb.sense == "hold" and where:
        raise Failure(Code.PHRASE, f"cannot hold a thing {where[0].text!r}; say 'pick up' or 'put'", word=where[0].text)
    role = HANDLED
    latest = resolver.mentions.latest
    undoes = latest and {"inside": "out", "on": "off"}.get(latest.relation) in clause.adverbs
    if undoes and [(part.group and part.group.pronoun, part.phrases) for part in clause.parts] == [("it", ())]:
        role = Role(lambda _, name: latest is not None and name == latest.subject)  # "and take it out again"
    ways = [each.relation for each in where if not each.groups and each.text.startswith("to")]  # "take it to the left"
    leads = (*DIRECTED, *ways) if ways and clause.verb.sense != "pick" else DIRECTED
    yield from _moved(resolver, clause, parse_arguments(resolver, clause, role, leads))


def _release(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "release", which with "in the basket" also says where the object is to end."""
    placed = any(phrase.relation in RESTS and not phrase.relative for part in clause.parts for phrase in part.phrases)
    return (_put if placed else _take)(resolver, clause)


def _moved(resolver: ReferenceResolver, clause: Clause, readings: list[list[VerbArguments]]) -> Readings:
    sorting = clause.verb.meaning == "sort" or matches(resolver, clause)
    failure = None
    for reading in sorted(readings, key=lambda each: each[-1].destination is None):
        try:
            goals = [
                each
                for index, arguments in enumerate(reading)
                for each in _sent(resolver, clause, arguments, sorting=sorting, key=(id(clause.verb), index))
            ]
        except Failure as raised:
            failure = failure or raised
            continue
        readings = []
        yield goals
    if readings and failure:
        raise failure


def _sent(
    resolver: ReferenceResolver, clause: Clause, arguments: VerbArguments, *, sorting: bool, key: object
) -> list[GoalPredicate]:
    if not arguments.destination:
        return without_destination(resolver, clause, arguments)
    relation, targets = arguments.destination[:2]
    if clause.verb.sense == "give" and relation == "to" and set(targets) <= set(resolver.scene.people):
        return delivered(resolver, clause, arguments.things, targets)
    return distribute(resolver, _with_base_only(resolver, arguments), clause.adverbs, sorting=sorting, key=key)


def _with_base_only(resolver: ReferenceResolver, arguments: VerbArguments) -> VerbArguments:
    """Keeps only the lowest of a stack that the command has just made, or of a tray and what it has put in it."""
    put = resolver.mentions.put
    return arguments._replace(things=[name for name in arguments.things if put.get(name) not in arguments.things])


def _names_loose(resolver: ReferenceResolver, clause: Clause) -> bool:
    bare = replace(clause, parts=[Part(part.group, ()) for part in clause.parts[:1]])
    try:
        (arguments,), *_ = parse_arguments(resolver, bare, LOOSE, ())
    except Failure:
        return False
    return len(arguments.things) > 1 or not resolver.mentions.contents_of(arguments.things[0], resolver.scene)


def _empty(resolver: ReferenceResolver, clause: Clause) -> Readings:
    scene = resolver.scene
    for reading in parse_arguments(resolver, clause, ANYTHING, DIRECTED):
        goals = list[GoalPredicate]()
        for (holders, destination, _), holder in ((row, name) for row in reading for name in row.things):
            targets = destination.targets if destination else []
            things = [name for name in resolver.mentions.contents_of(holder, scene) if name not in (*targets, *holders)]
            if not things:
                raise Failure(Code.UNSATISFIED, f"nothing is in or on {holder!r}")
            plain = destination and destination.relation in DIRECTED and not destination.side and len(targets) == 1
            if plain and scene[holder].loose and scene[holder].hollow and len(things) > tool_verbs.FEW:
                goals.append(GoalPredicate("poured", holder, targets[0]))
            elif destination:
                goals += distribute(resolver, VerbArguments(things, destination, []), {}, sorting=False, key=holder)
            elif scene[holder].wide and not scene[holder].hollow:
                raise Failure(Code.PHRASE, f"say where the things on {holder!r} are to go")
            else:
                goals += [GoalPredicate("off", name, holder) for name in things]
        resolver.mentions.emptied = [name for arguments in reading for name in arguments.things]
        yield goals


def _stack(resolver: ReferenceResolver, clause: Clause) -> Readings:
    clause, ends = without_tower(resolver, clause)
    parts = clause.parts
    if parts[1:] and [each.text for each in parts[-1].phrases] == ["on top"] and _is_placed(parts[-2]):
        resolver.mark_used("on top")
        on_top = Phrase("onto", "on top", tuple(filter(None, [parts[-2].group])))
        clause = replace(clause, parts=[*parts[:-1], Part(parts[-1].group, (on_top,))])
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    if len(phrases) > 1 and all(each.relation in ("on", "onto") and each.groups for each in phrases):  # "a on b on c"
        uppers = [clause.parts[0].group, *(phrase.groups[0] for phrase in phrases[:-1])]
        clause = replace(clause, parts=[Part(upper, (on,)) for upper, on in zip(uppers, phrases, strict=True)])
    listed = len(clause.parts) > 1 or any(part.group and len(part.group.names) > 1 for part in clause.parts)
    readings = parse_arguments(resolver, clause, LOOSE, LEADS)
    for reading in [reading for reading in readings if reading[-1].destination] or readings:
        towers = (tower(resolver, arguments, clause.adverbs, ends, listed) for arguments in reading)
        yield [goal for goals in towers for goal in goals]


def _is_placed(part: Part) -> bool:
    """Whether it is such as "the green cube on the blue one"."""
    return bool(part.group and part.group.names) and [each.relation for each in part.phrases] in (["on"], ["onto"])


def _unstack(resolver: ReferenceResolver, clause: Clause) -> Readings:
    for (arguments,) in parse_arguments(resolver, clause, LOOSE, ()):
        yield unstacked(resolver, arguments.things)


def _sort(resolver: ReferenceResolver, clause: Clause) -> Readings:
    parts = clause.parts
    if len(parts) > 1 and parts[0].phrases and not any(part.phrases for part in parts[1:]):  # "into a and b"
        *own, into = parts[0].phrases
        groups = (*into.groups, *(part.group for part in parts[1:] if part.group))
        clause = replace(clause, parts=[Part(parts[0].group, (*own, replace(into, groups=groups)))])
    yield from _moved(resolver, clause, parse_arguments(resolver, with_implied(resolver, clause), LOOSE, LEADS))


def _swap(resolver: ReferenceResolver, clause: Clause) -> Readings:
    first = clause.parts[0] if clause.parts else Part(None, ())
    if len(clause.parts) == 1 and len(first.phrases) == 1 and first.phrases[0].relation == "with":
        clause = replace(clause, parts=[Part(first.group, ()), Part(first.phrases[0].groups[0], ())])
    for (arguments,) in parse_arguments(resolver, clause, LOOSE, ()):
        yield swapped(resolver, arguments.things)


def _push(resolver: ReferenceResolver, clause: Clause) -> Readings:
    if worked := tool_verbs.slid(resolver, clause) or tool_verbs.pushed_in(resolver, clause):
        yield worked
        return
    clause, tool = tool_verbs.without_tool(resolver, clause)
    if "in" in clause.adverbs and not any(each.relation in LEADS for part in clause.parts for each in part.phrases):
        mating_verbs.refuse_push_in(resolver, clause)
    for reading in parse_arguments(resolver, clause, LOOSE, LEADS):
        if all(arguments.destination for arguments in reading):
            goals = [_pushed(resolver, clause, name, where) for things, where, _ in reading if where for name in things]
            yield [_with_tool(goal, clause, tool) for goal in goals] if tool else goals


def _with_tool(goal: GoalPredicate, clause: Clause, tool: str) -> GoalPredicate:
    if not goal.is_slid or tool == goal.subject:
        raise cannot_honor("with", f"{tool!r} can only slide another thing over its surface")
    return goal._replace(tool=tool, means="pulled" if clause.verb.meaning == "pull" else goal.means)


def _pull(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "pull", which opens what has a joint, takes a loose thing out, or drags it."""
    if sliding := tool_verbs.slid(resolver, clause):
        yield sliding
        return
    try:
        yield from list(tool_verbs.open_or_close(resolver, clause))
        return
    except Failure as failure:
        if failure.error.code == Code.AMBIGUOUS or not _may_be_loose(resolver, clause):
            raise
    sources = any(phrase.relation in ("off", "from") for part in clause.parts for phrase in part.phrases)
    directed = any(phrase.relation in DIRECTED for part in clause.parts for phrase in part.phrases)
    if (sources or {"out", "off"} & clause.adverbs.keys()) and not directed:
        yield from _take(resolver, replace(clause, verb=clause.verb._replace(meaning="take", sense="remove")))
    else:
        yield from _push(resolver, clause)


def _may_be_loose(resolver: ReferenceResolver, clause: Clause) -> bool:
    group = clause.parts[0].group if clause.parts else None
    return group is not None and resolver.possible(group, (), LOOSE)


def _pushed(resolver: ReferenceResolver, clause: Clause, name: str, destination: Destination) -> GoalPredicate:
    (goal,) = distribute(resolver, VerbArguments([name], destination, []), {}, sorting=False, key=name)
    scene = resolver.scene
    if goal.relation == "moved":
        return goal._replace(relation="pushed")
    side = SIDES.get(goal.relation, "")
    pushed = GoalPredicate("pushed", name, other=goal.object if side else "", side=side)
    bottom_m = scene[name].low[2]
    if goal.region and scene.footprint(goal.region).floor[2] - bottom_m < FLUSH_M:
        return pushed._replace(region=goal.region)
    if side and (area := area_of(goal, scene)) and surface_beside(goal.object, scene) == scene[name].support:
        return pushed._replace(point_m=tuple(area.ideal))
    if (mated := mating_verbs.mated(resolver, clause, goal)).relation == "inserted_into":
        return mated
    if goal.relation == "inside" and not goal.side and scene[goal.object].high[2] - bottom_m < FLUSH_M:
        return goal._replace(means="pushed", region="")  # over the edge of a hole
    if clause.verb.sense == "slide" and goal.relation == "inside" and scene[goal.object].hollow:
        return goal  # as a book is slid into a slot
    level = goal.object and abs(scene[goal.object].high[2] - bottom_m) < FLUSH_M and not scene[goal.object].wide
    if not level or destination.relation in (*RELATIONS, "next_to", "between"):
        cause = f"can push {name!r} only to a side, onto a mark or into a hole; say 'put' to have it lifted"
        raise Failure(Code.PHRASE, cause)
    return GoalPredicate("pushed", name, goal.object, point_m=tuple(scene[goal.object].center))


VERBS: dict[str, Verb] = {
    "put": _put,
    "take": _take,
    "release": _release,
    "stack": _stack,
    "unstack": _unstack,
    "sort": _sort,
    "swap": _swap,
    "empty": _empty,
    "push": _push,
    "pull": _pull,
    "open": mating_verbs.open_or_cover,
    "close": mating_verbs.open_or_cover,
    "cover": mating_verbs.cover,
    "uncover": mating_verbs.uncover,
    "unplug": mating_verbs.unplug,
    "reach": pointing_verbs.reach,
    "touch": pointing_verbs.reach,
    "strike": tool_verbs.strike,
    "turn": knob_verbs.turn,
    "turn_on": knob_verbs.turn,
    "turn_off": knob_verbs.turn,
    "latch": settings.latch,
    "unlatch": settings.latch,
    "press": tool_verbs.press,
    "pour": tool_verbs.pour,
    "fill": tool_verbs.pour,
    "wipe": tool_verbs.wipe,
    "hang": tool_verbs.hang,
    "go": tool_verbs.go,
    **dict.fromkeys(posture_verbs.CONFIGURATIONS, posture_verbs.take_posture),
    "find": tool_verbs.find,
    "survey": tool_verbs.find,
}
