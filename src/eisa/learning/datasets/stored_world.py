"""A dataset's scene and robot, as the workers that replay or render it load them."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from uuid import UUID, uuid4

from eisa.api.config import OWN_ROBOT, RunConfig
from eisa.api.environment import reset_to
from eisa.api.stored import restored
from eisa.api.workcell import Workcell
from eisa.api.workcell_spec import WorkcellSpec
from eisa.hardware.plugins import environment_kind
from eisa.hardware.sim.randomization import Look, Randomization
from eisa.hardware.sim.work_extent import Work
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets.format import Header
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.reader import Dataset

VARIED_BEFORE_FORMAT_3 = Randomization(colors=True, lights=True, cameras=True)


@dataclass(frozen=True)
class StoredWorld:
    """A dataset's scene and robot, in the restored files that `spec` names. A worker loads them once for each `id`.

    `given` are the scene and the robot that the user named in place of the stored ones, if any.
    """

    header: Header = field(compare=False)
    folder: Path = field(compare=False)
    given: tuple[str | None, str | None] = field(compare=False)
    spec: WorkcellSpec = field(compare=False)
    id: UUID = field(default_factory=uuid4)

    def workcell(self, notes: Notes) -> Workcell:
        """An episode's scene, robot and look, without the robot's own cameras, which only the expert needed."""
        randomization = VARIED_BEFORE_FORMAT_3 if self.header.recipe.vary else Randomization()
        look = notes.look or Look(seed=notes.seed, randomization=randomization, work=Work(named=notes.terms.named))
        return replace(_first_workcell(self)[0].seeded(notes.seed), look=look)


@contextmanager
def open_world(dataset: Dataset, options: RunConfig) -> Iterator[StoredWorld]:
    """Restores a dataset's scene and robot, in place of which `options` may name others."""
    header = dataset.header
    folder = dataset.assets.parent.absolute()
    named = WorkcellSpec(options.scene or header.scene, options.robot or header.robot, 0).absolute()
    given = options.scene and named.scene, options.robot and named.robot
    with _restored(header, folder, given) as spec:
        yield StoredWorld(header, folder, given, spec)


def _restored(
    header: Header, folder: Path, given: tuple[str | None, str | None]
) -> AbstractContextManager[WorkcellSpec]:
    recorded = WorkcellSpec(
        header.scene,
        header.robot,
        header.recipe.seed,
        overrides=header.overrides,
        scene_overrides=header.scene_overrides,
        loader_version=header.recipe.loader_version,
    )
    return restored(recorded, header.snapshot, folder, *given)


@lru_cache(maxsize=1)
def _first_workcell(world: StoredWorld) -> tuple[Workcell, ExitStack]:
    """Loads the world. A worker on another machine restores the files, which last while the stack is cached."""
    spec = world.spec
    stack = ExitStack()
    recipe = world.header.recipe
    if kind := environment_kind(recipe.driver):
        environment = kind.open(_environment_file(world, stack))
        spec, reset = reset_to(environment, spec)
        return Workcell(spec, *spec.load(), (), recipe.vary, recipe.driver, environment, reset), stack
    robot = spec.own_robot_file if spec.robot == OWN_ROBOT else spec.robot
    if not all(Path(each).exists() for each in (spec.scene, robot) if each):
        spec = stack.enter_context(_restored(world.header, world.folder, world.given))
    return Workcell(spec, *spec.load(), recipe.disturb, recipe.vary, recipe.driver), stack


def _environment_file(world: StoredWorld, stack: ExitStack) -> Path:
    """The file that the user names, or else the stored copy. A dataset never says what code is to be run."""
    if given := world.given[0]:
        return Path(given)
    if not (texts := world.header.environment):
        cause = f"was collected in an environment that a function makes; give --scene its file, {world.header.scene}"
        raise InputError(cause, code=Code.FILE, file=world.folder.parent)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="eisa-")))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    file = folder / next(iter(texts))
    kind = environment_kind(world.header.recipe.driver)
    if kind and kind.runs_code(file):
        raise InputError("holds an environment that names code to run; give --scene", file=world.folder.parent)
    return file
