"""Checks a language model's goals against the words of the request that ask for more than a goal."""

from collections.abc import Sequence
from dataclasses import replace

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.names import Names
from eisa.command.parse.tagger import Word, classify
from eisa.command.semantics.delivery_verbs import reaches_person
from eisa.command.semantics.manner import POSTURE_OF, SLOW, asked_by, demand, speed_limit_m_s
from eisa.scene_graph.goals import BESIDE, RESTING, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph

ENFORCED = (*SLOW, *POSTURE_OF, "lower", "only", "wholly", "both_hands")  # none that would relax a limit


def audited(intent: Intent, sentence: str, scene: SceneGraph) -> Intent:
    """The intent with its `words` and the constraints that they ask for. Raises `Failure` if one cannot be kept."""
    names = Names(scene)
    words = classify(sentence, names.words)
    _check_handing(words, intent, scene)
    intent = replace(intent, max_speed_m_s=speed_limit_m_s(words))
    entries = [(" ".join(sentence.split()), f"goal, as the model read it: {replace(intent, max_speed_m_s=None)}")]
    constraints = []
    for word in (word for word in words if demand(word) in ENFORCED):
        goals = intent.goals if demand(word) == "wholly" else _placed_by(word, words, intent, names)
        asked = list(asked_by(word, goals, intent, scene))
        speed = intent.max_speed_m_s if demand(word) in SLOW else None
        if notes := Intent((), max_speed_m_s=speed, constraints=tuple(asked)).notes:
            entries.append((word.text, f"constraint: {', '.join(notes)}"))
        constraints += asked
    return replace(intent, constraints=tuple(dict.fromkeys(constraints)), words=tuple(entries))


def _placed_by(word: Word, words: Sequence[Word], intent: Intent, names: Names) -> list[GoalPredicate]:
    """The goals that set down a thing which the word's clause names. If it names none, all that set one down."""
    verbs = [word.at for word in words if word.kind == "VERB"]
    start = max((at for at in verbs if at <= word.at), default=0)
    end = min((at for at in verbs if at > word.at), default=len(words))
    said = names.lemmatize([word.text for word in words[start:end]])
    placed = [goal for stage in intent.stages for goal in stage if goal.relation in (*RESTING, *BESIDE)]
    named = [goal for goal in placed if names.of[goal.subject].noun in said]
    return named or placed or [goal for goal in intent.goals if goal.relation == "holding"]


def _check_handing(words: Sequence[Word], intent: Intent, scene: SceneGraph) -> None:
    """Raises `Failure` if the request gives or brings an object to somebody, and the goals leave it in the gripper."""
    if all(goal.relation != "holding" for goal in intent.goals):
        return
    brought = any(reaches_person(goal, scene) for goal in intent.goals)
    for before, word in zip([None, *words], words, strict=False):
        for_me = demand(word) == "here" or (word.meaning == "me" and before and before.meaning in ("put", "take"))
        if demand(word) == "give" or (for_me and not brought):
            cause = "the model's goals leave the thing in the gripper; say where to put it"
            raise cannot_honor(word.text, cause)
