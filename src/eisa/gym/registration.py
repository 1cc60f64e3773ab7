"""Gives tasks their ids in Gymnasium's registry."""

import os
import re
from pathlib import Path
from typing import Any

import gymnasium

from eisa.api.config import RunConfig
from eisa.api.environment_task import load_task_or_environment
from eisa.api.sentence import Sentence
from eisa.api.sentence_loader import is_sentence, load_sentence
from eisa.isa.errors import InputError
from eisa.tasks import bundled_tasks

ENTRY_POINT = "eisa.gym:TaskEnv"


def register_bundled() -> None:
    """Registers each bundled task as `eisa/<task>-v0`."""
    for name in bundled_tasks():
        gymnasium.register(f"eisa/{name}-v0", ENTRY_POINT, kwargs={"task": name})


def register(task: str | os.PathLike[str], id: str | None = None, **options: Any) -> str:
    """Registers a deployment, a program or a sentence, with any of `TaskEnv`'s options, and returns its id.

    That is by default a deployment's own `id`, `eisa/<program_id>-v0`, or `eisa/<all_its_words>-v0`.
    """
    driver = RunConfig.given(driver=options.get("driver"))
    loaded = load_sentence(str(task), RunConfig()) if is_sentence(task) else load_task_or_environment(task, driver)
    name = "_".join(re.findall(r"\w+", loaded.name.casefold())) if isinstance(loaded, Sentence) else loaded.name
    kwargs = {key: _anchored(value) for key, value in {"task": task, **options}.items()}
    id = id or (loaded.name if loaded.deployment else f"eisa/{re.sub(r'[^A-Za-z0-9_.-]', '_', name)}-v0")
    if (earlier := gymnasium.registry.get(id)) is None:
        try:
            gymnasium.register(id, ENTRY_POINT, kwargs=kwargs)
        except gymnasium.error.Error as error:
            raise InputError(f"{error}; give another id", file=loaded.file) from None
    elif earlier.kwargs != kwargs:
        raise InputError(f"the id {id!r} is taken by another environment; give another", file=loaded.file)
    return id


def _anchored(value: object) -> object:
    """A file as a path that holds in any working folder."""
    is_file = isinstance(value, str | os.PathLike) and Path(value).suffix and Path(value).is_file()
    return os.fspath(Path(str(value)).absolute()) if is_file else value
