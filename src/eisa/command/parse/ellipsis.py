"""Ellipsis resolution: fills in what a clause leaves to its neighbor, and restates a desired state as a command."""

from dataclasses import replace

from eisa.command.parse.parser import Clause, Part, Phrase
from eisa.command.parse.tagger import ADVERBS, Word
from eisa.isa.errors import Code, Failure

OTHERWISE = {"open": "close", "closed": "open"}
WITH_TOOLS = ("wipe", "turn", "turn_on", "turn_off", "push", "pull", "strike", "press", "cover", "close")
INTRANSITIVE = ("survey", "go", "crouch", "rise")
OPPOSITE = {"left": "right", "right": "left", "front": "back", "back": "front"}


def resolve_ellipsis(clauses: list[Clause]) -> list[Clause]:
    """The clauses, each complete by itself."""
    first = clauses[0]
    result = list[Clause]()
    if len(clauses) > 1 and not first.parts and not first.negated and first.verb.meaning not in INTRANSITIVE:
        first.parts = [Part(part.group, ()) for part in clauses[1].parts[:1]]  # "open and close the drawer"
    for clause, following in zip(clauses, [*clauses[1:], None], strict=True):
        clause = _with_elided_landmark(_before(clause, following) if following else clause, result)
        if result and _is_lead_in(result[-1]):
            lead_in = result.pop()
            clause = replace(clause, links=lead_in.links | clause.links - {"and"}, words=lead_in.words + clause.words)
        if clause.verb.meaning == "repeat":
            result += _repeated(result, clause)
        elif result and "means" in clause.links:
            result[-1:] = _by_means(result[-1], clause)
        elif result and result[-1].verb.meaning == "use":
            result[-1] = _with_tool(clause, result[-1])
        else:
            result += _stated(clause)
    return result


def _before(clause: Clause, following: Clause) -> Clause:
    """A clause as the next one completes it: "collect the cup and put it away", "put the cup and then the can away"."""
    objects = [part.group.pronoun for part in following.parts[:1] if part.group]
    directed = any(phrase.relation in ("to", "into", "onto") for part in clause.parts for phrase in part.phrases)
    if clause.verb.sense == "gather" and following.verb.meaning == "put" and objects in (["it"], ["them"]):
        return clause if directed else replace(clause, verb=clause.verb._replace(meaning="take", sense=""))
    gapped = following.verb is clause.verb and clause.verb.meaning == "put"
    if gapped and len(clause.parts) == len(following.parts) == 1 and not clause.parts[0].phrases:
        return replace(clause, parts=[Part(clause.parts[0].group, following.parts[0].phrases[-1:])])
    return clause


def _with_elided_landmark(clause: Clause, before: list[Clause]) -> Clause:
    """Completes "one on the left plate and one on the right" with the right plate."""
    earlier = [phrase for each in before[-1:] for part in each.parts for phrase in part.phrases]
    parts = []
    for part in clause.parts:
        phrases = part.phrases
        if phrases and earlier and not phrases[-1].groups and len(earlier[-1].groups) == 1:
            side = phrases[-1].relation
            (landmark,) = earlier[-1].groups
            alike = phrases[-1].text.split() == [earlier[-1].text.split()[0], "the", side]
            if alike and [name[0] for name in landmark.names] == [OPPOSITE.get(side)]:
                named = replace(landmark, names=((side, *landmark.names[0][1:]),), at=-landmark.at)
                phrases = (*phrases[:-1], replace(earlier[-1], groups=(named,)))
                clause = replace(clause, words=tuple(_as_phrase(word, part.phrases[-1].text) for word in clause.words))
        parts.append(Part(part.group, phrases))
        earlier += phrases
    return replace(clause, parts=parts)


def _as_phrase(word: Word, text: str) -> Word:
    return word._replace(kind="PREP") if word.text == text else word


def _by_means(clause: Clause, means: Clause) -> list[Clause]:
    """Resolves "do this by doing that". A push says how a thing is moved, and any other means comes first."""
    of_it = [(part.group and part.group.pronoun, part.phrases) for part in means.parts] in ([], [("it", ())])
    if clause.verb.meaning == "put" and means.verb.meaning in ("push", "pull") and of_it and not means.adverbs:
        spent = (word._replace(kind="GLUE") if word.kind == "PRONOUN" else word for word in means.words)
        return [replace(clause, verb=means.verb, words=(*clause.words, *spent))]
    return [clause, means]


def _is_lead_in(clause: Clause) -> bool:
    """Whether the clause is the bare "go" of "go and fetch"."""
    return clause.verb.text == "go" and not (clause.parts or clause.adverbs or clause.negated)


def _stated(clause: Clause) -> list[Clause]:
    """A desired state as commands: "leave it open", "keep it shut", "I want it on the plate", "leave the blue one"."""
    verb = clause.verb
    adverbs = clause.adverbs
    lets = verb.sense in ("leave", "keep")
    state = min(OTHERWISE.keys() & adverbs.keys(), default="")
    wants = verb.meaning == "want" or verb.text in ("get", "make")
    switched = {"active", "inactive", *(("on", "off") if verb.meaning == "want" else ())} & adverbs.keys()
    if (switched and (wants or verb.text == "set")) or (verb.text == "get" and "on" in adverbs):
        return [replace(clause, verb=Word("VERB", "turn", verb.text))]
    if state and (lets or wants) and not clause.negated:
        rest = {meaning: text for meaning, text in adverbs.items() if meaning != state}
        goal = replace(clause, verb=Word("VERB", "open" if state == "open" else "close", verb.text), adverbs=rest)
        ban = Clause(Word("VERB", OTHERWISE[state], verb.text), negated=True, parts=clause.parts)
        return [goal, ban] if verb.sense == "keep" else [goal]
    if verb.meaning == "want":
        return [replace(clause, verb=Word("VERB", "put", "put"))]
    named = all(part.group and part.group.pronoun in ("", "rest") and not part.phrases for part in clause.parts)
    if verb.sense == "leave" and clause.parts and named and not adverbs:
        return [replace(clause, adverbs={"alone": verb.text})]
    return [clause]


def _with_tool(clause: Clause, using: Clause) -> Clause:
    tool = using.parts[0] if len(using.parts) == 1 else Part(None, ())
    if (
        clause.verb.meaning not in WITH_TOOLS
        or not tool.group
        or len(clause.parts) != 1
        or using.negated
        or clause.negated
    ):
        raise Failure(Code.PHRASE, "can use a thing only as a tool or a lid; say what is done with it", word="use")
    (part,) = clause.parts
    phrases = (*part.phrases, Phrase("with", f"with {tool.group.text}", (tool.group,)), *tool.phrases)
    adverbs = using.adverbs | clause.adverbs
    words = using.words + clause.words
    return replace(clause, links=using.links, parts=[Part(part.group, phrases)], adverbs=adverbs, words=words)


def _repeated(before: list[Clause], clause: Clause) -> list[Clause]:
    """Expands "do the same with" into all that was done to the last object that was named."""
    named = [at for at, each in enumerate(before) if each.parts and each.parts[0].group and each.parts[0].group.names]
    repeated = before[named[-1] :] if named else []
    phrases = [phrase for earlier in repeated for part in earlier.parts for phrase in part.phrases]
    anaphoric = any(group.pronoun for phrase in phrases for group in phrase.groups)
    compound = any(len(earlier.parts) > 1 or earlier.negated for earlier in repeated)
    if not repeated or anaphoric or compound or clause.negated or not clause.parts:
        raise Failure(Code.PHRASE, f"cannot tell what {clause.verb.text!r} repeats; say it in full", word="same")
    *others, last = clause.parts
    parts = [*others, Part(last.group, (*last.phrases, *repeated[0].parts[0].phrases))]
    adverbs = repeated[0].adverbs | clause.adverbs
    words = (*clause.words, *(word for word in repeated[0].words if word.kind in ("VERB", *ADVERBS)))
    return [replace(repeated[0], links=clause.links, parts=parts, adverbs=adverbs, words=words), *repeated[1:]]
