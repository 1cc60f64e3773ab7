"""One episode's words: its wording, and the texts of its steps."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from random import Random

from eisa.api.task import Task
from eisa.api.workcell import Workcell
from eisa.compiler.name_resolution import NameResolver
from eisa.isa.control import WorldView
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.meaning import Meaning
from eisa.learning.language.program_meaning import meaning_of
from eisa.learning.language.steps import StepTexts
from eisa.learning.language.templates import Unsayable
from eisa.learning.language.wording import Wording, WordingChooser
from eisa.learning.language.wording_list import Wordings
from eisa.program import Program
from eisa.scene_graph.goals import Intent
from eisa.scene_graph.graph import SceneGraph, Viewpoint


@dataclass(frozen=True, kw_only=True)
class Narrator:
    """Finds words for a task in the `world` in which an episode starts. The workcell's seed decides them.

    `intent` is that of a task which is a sentence.
    """

    task: Task
    instruction: str
    intent: Intent | None
    workcell: Workcell
    world: WorldView
    wordings: Wordings
    viewpoint: Viewpoint

    @cached_property
    def wording(self) -> Wording:
        """The episode's task in words."""
        if self.wordings == "instruction":
            return Wording(text=self.instruction, source="instruction")
        chooser = WordingChooser(self.instruction, self._meaning(), self._describer)
        return chooser.choose(() if self.wordings == "generated" else self.wordings, self._random("wording"))

    @cached_property
    def steps(self) -> StepTexts:
        """The texts of the episode's instructions."""
        return StepTexts(self._describer, self._random("steps"))

    @cached_property
    def _describer(self) -> Describer:
        scene = SceneGraph.of(self.world, self.viewpoint)
        look = self.workcell.look
        own = self.workcell.scene.manifest.by_id
        named = look.work.parts(scene.manifest)
        fixtures = {name for name, info in own.items() if info.mobility == "fixed"} - named
        return Describer(
            scene,
            named=named,
            repainted=fixtures if look.randomization.colors or look.randomization.textures else (),
            unmentioned=scene.things.keys() - own.keys(),  # distractors, and a disturbance's props
            drawn=self.workcell.driver is None,
        )

    def _meaning(self) -> Meaning | None:
        if self.intent:
            return Meaning(self.intent)
        if isinstance(program := self.task.plan, Program):
            resolver = NameResolver(program.document, self.world.manifest, self.task.integration)
            with suppress(Unsayable):
                return meaning_of(program, resolver, self._describer.scene)
        return None

    def _random(self, purpose: str) -> Random:
        return Random(f"{purpose} {self.workcell.spec.seed}")
