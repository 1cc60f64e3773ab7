"""The verbs of the robot's own posture: "crouch" and "stand up"."""

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause
from eisa.command.semantics.tool_verbs import Readings
from eisa.scene_graph.goals import GoalPredicate

CONFIGURATIONS = {"crouch": "crouched", "rise": "upright"}  # by the verb's meaning


def take_posture(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goal that the robot is in the configuration which the verb means."""
    for part in clause.parts:
        said = part.group.text if part.group else part.phrases[0].text
        raise cannot_honor(said, f"{clause.verb.text!r} takes no thing or place; say 'go to' it first")
    yield [GoalPredicate("posed", state=CONFIGURATIONS[clause.verb.meaning])]
