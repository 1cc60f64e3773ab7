"""What a wording must say: a task's goals, in the terms that a command is read into."""

from dataclasses import dataclass

from eisa.scene_graph.goals import GoalPredicate, Intent


@dataclass(frozen=True)
class Meaning:
    """A task's intent. Goals of one stage are done in any order, `in_turn` as they are listed, or all `together`."""

    intent: Intent
    in_turn: bool = False
    together: bool = False

    @property
    def goals(self) -> list[GoalPredicate]:
        """All its goals, with those that later ones replace."""
        return [goal for stage in self.intent.stages for goal in stage]
