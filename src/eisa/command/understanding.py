"""From a sentence to its intent, with no model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from eisa.command.errands import errands
from eisa.command.reference import ANYTHING, Ambiguous, Referrer
from eisa.command.syntax import Clause, Group, Part, parse
from eisa.command.verbs import VERBS
from eisa.isa.errors import Code, Failure
from eisa.layout.areas import holds
from eisa.layout.layout import Layout
from eisa.layout.objectives import EVENTS, PLACING, RESTING, STATES, Intent, Objective

Ask = Callable[[str, Sequence[str]], str | None]  # a question and its options, to the one that is chosen
GENTLE_M_S = 0.15


def understand(sentence: str, layout: Layout, ask: Ask | None = None, spared: frozenset[str] = frozenset()) -> Intent:
    """Raises `Failure` for what it cannot honour, and for two candidates unless `ask` settles it."""
    answers: dict[object, str] = {}
    referrer = Referrer(layout, answers, spared)
    clauses = _in_order(parse(sentence, referrer.names.words, referrer.names.nouns))
    while True:
        try:
            return _intent(
                Referrer(layout, answers, spared), [replace(each, adverbs=dict(each.adverbs)) for each in clauses]
            )
        except Ambiguous as doubt:
            if not ask or (answer := ask(doubt.question, doubt.options)) not in doubt.options:
                raise
            answers[doubt.key] = answer


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """A verb with nothing of its own shares the next one's: "open and close the drawer"."""
    for clause, following in zip(reversed(clauses[:-1]), reversed(clauses), strict=False):
        if (
            not clause.parts
            and not clause.negated
            and clause is clauses[0]
            and clause.verb.meaning not in ("survey", "go")
        ):
            clause.parts = [Part(each.group, ()) for each in following.parts[:1]]
    return [each for each in clauses if each.parts or each.adverbs or each.verb.text != "go"]  # "go and fetch"


def _intent(referrer: Referrer, clauses: list[Clause]) -> Intent:
    untouched, gentle = list[str](), False
    for clause in clauses:  # these bind the whole command, wherever they stand
        if _forbids(clause) and clause.parts and clause.parts[0].group and not clause.parts[0].group.pronoun:
            untouched += _forbidden(referrer, clause)
    referrer.spared |= frozenset(untouched)
    steps: list[tuple[str, list[Objective]]] = []
    for clause in clauses:
        if _forbids(clause):
            untouched += _forbidden(referrer, clause)
            continue
        gentle |= clause.adverbs.pop("gently", None) is not None
        steps.append((clause.link, objectives := _objectives(referrer, clause)))
        _mention(referrer, objectives)
    if not steps:
        raise Failure(Code.PHRASE, "the command says only what not to do")
    return Intent(
        _stages(_timed(steps), referrer.layout), tuple(dict.fromkeys(untouched)), GENTLE_M_S if gentle else None
    )


def _forbids(clause: Clause) -> bool:
    return clause.negated or "alone" in clause.adverbs


def _forbidden(referrer: Referrer, clause: Clause) -> list[str]:
    """Only a ban on handling a thing at all can be kept."""
    general = clause.verb.meaning == "touch" or clause.verb.text.removesuffix("e").removesuffix("ing") in (
        "mov",
        "hitt",
        "hit",
        "open",
        "clos",
        "pick",
        "tak",
        "leav",
        "keep",
    )
    if not general or clause.negated == ("alone" in clause.adverbs):
        cause = f"cannot honour a negated {clause.verb.text!r}; say what to do, or 'do not touch' something"
        raise Failure(Code.PHRASE, cause, word=clause.verb.text)
    parts = [Part(_all(each.group), each.phrases) for each in clause.parts]
    return [
        name for errand in errands(referrer, replace(clause, parts=parts), ANYTHING, ())[0] for name in errand.things
    ]


def _all(group: Group | None) -> Group | None:
    """Not to touch any is to spare them all."""
    if group and group.pronoun == "something":
        raise Failure(Code.PHRASE, f"cannot honour {group.text!r} there; name what is to be left alone")
    return (
        replace(group, determiner="all", count=None)
        if group and not group.exact and (group.determiner == "any" or group.count)
        else group
    )


def _objectives(referrer: Referrer, clause: Clause) -> list[Objective]:
    if clause.verb.meaning not in VERBS:
        raise Failure(
            Code.PHRASE, f"cannot {clause.verb.text}: no goal of this robot means that", word=clause.verb.text
        )
    verb, honoured = VERBS[clause.verb.meaning]
    readings = list(dict.fromkeys(map(tuple, verb(referrer, clause))))
    if strays := [text for meaning, text in clause.adverbs.items() if meaning not in honoured]:
        raise Failure(Code.PHRASE, f"cannot honour {strays[0]!r} with {clause.verb.text!r}", word=strays[0])
    if not readings:
        raise Failure(Code.PHRASE, f"say where to {clause.verb.text} it")
    useful = [each for each in readings if not any(holds(goal, referrer.layout) for goal in each)] or readings
    options = {" and ".join(map(str, each)): each for each in useful}
    return list(
        options[referrer.one_of(list(options), ("clause", id(clause.verb)), f"what follows {clause.verb.text!r}")]
    )


def _mention(referrer: Referrer, objectives: list[Objective]) -> None:
    mentions = referrer.mentions
    subjects = [*dict.fromkeys(each.subject for each in objectives if each.subject)]
    others = [*dict.fromkeys(each.object for each in objectives if each.object and each.object not in subjects)]
    loose = [name for name in others if referrer.layout[name].loose]
    singles = [[name] for name in (*others, *reversed(subjects))]
    mentions.recent[:0] = [
        each
        for each in (
            subjects + loose
            if len(subjects) == 1 or (len(others) == 1 and not referrer.layout[others[0]].hollow)
            else subjects,
            subjects,
            *singles,
        )
        if each
    ]
    mentions.put |= {each.subject: each.object for each in objectives if each.relation in RESTING}
    mentions.place = referrer.names.of[others[-1]].noun if others else mentions.place
    mentions.noun = referrer.names.of[subjects[-1]].noun if subjects else mentions.noun


def _timed(steps: list[tuple[str, list[Objective]]]) -> list[tuple[bool, list[Objective]]]:
    """In the order of doing, each with whether it must wait for the one before."""
    timed = list[tuple[bool, list[Objective]]]()
    for index, (link, objectives) in enumerate(steps):
        if (index and link == "after") or (index == 1 and steps[0][0] == "before"):
            waits, later = timed.pop()
            timed += [(waits, objectives), (True, later)]
        else:
            timed.append((link != "and" or (index == 1 and steps[0][0] == "after"), objectives))
    return timed


def _stages(steps: list[tuple[bool, list[Objective]]], layout: Layout) -> tuple[tuple[Objective, ...], ...]:
    stages: list[list[Objective]] = []
    for index, (waits, objectives) in enumerate(steps):
        following = [each for _, later in steps[index + 1 :] for each in later]
        for place, each in enumerate(each for each in objectives if not _is_a_means(each, following, layout)):
            last = stages[-1] if stages else []
            alone = each.relation in EVENTS or any(other.relation in EVENTS for other in last)
            if (
                not stages
                or alone
                or (not place and (waits or any(new.replaces(old) for new in objectives for old in last)))
            ):
                stages.append([])
            stages[-1].append(each)
    if handles := [
        each.subject
        for stage in stages
        for each in stage
        if each.relation == "holding" and not layout[each.subject].loose
    ]:
        raise Failure(Code.PHRASE, f"say whether {handles[0]!r} is to be opened or closed")
    return tuple(map(tuple, stages))


def _is_a_means(objective: Objective, following: list[Objective], layout: Layout) -> bool:
    """The planner picks a thing up, and goes to it, whenever the next goal needs that."""
    name = objective.subject
    if objective.relation == "holding":
        uses = (
            (each.subject == name and each.relation in (*PLACING, *STATES, "poured"))
            or (each.relation, each.object) == ("wiped", name)
            for each in following
        )
        return any(uses)
    if objective.relation == "returned":
        return bool(following) and following[0].relation in PLACING and following[0].relation != "holding"
    if objective.relation == "off":
        return any(each.subject == name and each.relation in PLACING for each in following[:8]) and bool(
            objective.object
        )
    if objective.relation == "at" and following and following[0].relation != "at":
        return any(
            name == other or name in layout.beneath(other) or layout.is_within(other, name)
            for other in following[0].entities
        )
    return False
