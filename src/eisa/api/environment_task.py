"""Loads whatever is given as a task: a program, a graph or a deployment, or an environment with its own instruction."""

import os
from dataclasses import replace
from pathlib import Path

from eisa._util.extras import checked_gl_backend
from eisa.api.config import RunConfig
from eisa.api.sentence_loader import load_sentence
from eisa.api.task import Task, TaskDefaults, TaskSource, load_task
from eisa.isa.errors import Code, InputError


def check_needs_no_driver(file: Path) -> None:
    """Raises `InputError` for a file that only an environment's driver reads."""
    if file.suffix.lower() == ".bddl":
        raise InputError("is a LIBERO task; give --driver robosuite", code=Code.FILE, file=file)


def load_task_or_environment(source: TaskSource, options: RunConfig) -> Task:
    """As `load_task`. The file of a driver's environment stands for its instruction, in that environment."""
    if not isinstance(source, str | os.PathLike):
        return load_task(source, options)
    file = Path(source)
    if not options.driver:
        check_needs_no_driver(file)
        return load_task(source, options)
    with checked_gl_backend():
        from eisa.hardware.plugins import environment_kind

    if not (kind := environment_kind(options.driver)) or not kind.accepts(file):
        return load_task(source, options)
    if options.scene:
        raise InputError("is an environment, and so its own scene; drop --scene", file=file)
    environment = kind.open(file)
    if not environment.instruction:
        raise InputError("has no instruction; add one, or give it to --scene with a sentence or a program", file=file)
    sentence = load_sentence(environment.instruction, options.model_copy(update={"viewpoint": environment.viewpoint}))
    return replace(sentence, defaults=TaskDefaults(scene=str(file)), file=file)
