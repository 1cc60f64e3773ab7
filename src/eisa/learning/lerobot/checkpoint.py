"""A LeRobot checkpoint's folder, and what its files say of the policy. Reading them takes no torch."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from eisa.executor.learned.spaces import ACTION
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError
from eisa.learning.lerobot.files import read_fields
from eisa.learning.lerobot.hub import HUB_ID, download, require_lerobot
from eisa.learning.lerobot.training_data import DatasetReference, DepthUnit, TrainingData

CONFIG = "config.json"
TRAINING = "train_config.json"
PREPROCESSOR = "policy_preprocessor.json"
MODEL_FOLDER = "pretrained_model"
PLACEHOLDER = "observation.images.empty_camera"  # a policy pads its input with these itself


class Feature(Model, extra="ignore"):
    """An input or an output of a policy. The `shape` of a `VISUAL` one is channels, height and width."""

    type: str
    shape: Annotated[tuple[int, ...], Field(min_length=1)]


class _PolicyConfig(Model, extra="ignore"):
    type: str
    input_features: dict[str, Feature]
    output_features: dict[str, Feature]


class _TrainConfig(Model, extra="ignore"):
    dataset: DatasetReference


class _StepConfig(Model, extra="ignore"):
    rename_map: dict[str, str] | None = None


class _Step(Model, extra="ignore"):
    config: _StepConfig = _StepConfig()


class _Pipeline(Model, extra="ignore"):
    steps: tuple[_Step, ...]


class Checkpoint(NamedTuple):
    """A trained policy's files. `inputs` go by their keys in the dataset; those `renamed` have others in the policy.

    `dataset` names what it was trained on, and `data` describes that, if it can be found.
    """

    folder: Path
    inputs: dict[str, Feature]
    renamed: frozenset[str]
    action_size: int
    dataset: DatasetReference | None
    data: TrainingData | None

    @property
    def depth_unit(self) -> DepthUnit:
        """That of the depth pictures which it was trained on."""
        return self.dataset.depth_output_unit if self.dataset else "mm"

    @classmethod
    def read(cls, source: str | os.PathLike[str]) -> Self:
        """Reads a `pretrained_model` folder, the last one under a training run's folder, or a model on the Hub."""
        from_hub = _is_on_hub(source)
        if from_hub:
            require_lerobot(f"{str(source)!r} is no folder, so it is taken for a LeRobot checkpoint on the Hub")
        folder = _model_folder(download(str(source), "model", without=["checkpoints/*"]) if from_hub else Path(source))
        config = read_fields(folder / CONFIG, _PolicyConfig)
        if ACTION not in config.output_features:
            raise InputError("is of a model that gives no action", code=Code.FILE, file=folder / CONFIG)
        training = read_fields(folder / TRAINING, _TrainConfig) if (folder / TRAINING).is_file() else None
        steps = read_fields(folder / PREPROCESSOR, _Pipeline).steps if (folder / PREPROCESSOR).is_file() else ()
        original = {new: old for step in steps for old, new in (step.config.rename_map or {}).items()}
        inputs = {
            original.get(key, key): feature
            for key, feature in config.input_features.items()
            if not key.startswith(PLACEHOLDER)
        }
        dataset = training.dataset if training else None
        data = dataset.locate(near=folder, also_on_hub=from_hub) if dataset else None
        return cls(
            folder, inputs, frozenset(original.values()), config.output_features[ACTION].shape[-1], dataset, data
        )


def is_checkpoint(source: object) -> bool:
    """Whether what is given for a policy is a folder or a model on the Hub, and neither Python's name nor an object."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    return os.path.isdir(source) or ("/" in source and ":" not in source and not source.endswith(".py"))  # noqa: PTH112


def _is_on_hub(source: str | os.PathLike[str]) -> bool:
    """A name whose first part is a folder here is a mistyped path, and is not sent anywhere."""
    return isinstance(source, str) and bool(HUB_ID.fullmatch(source)) and not Path(source.split("/")[0]).exists()


def _model_folder(given: Path) -> Path:
    steps = (given / "checkpoints" if os.path.isdir(given / "checkpoints") else given).glob(f"*/{MODEL_FOLDER}")  # noqa: PTH112
    by_step = {int(folder.parent.name): folder for folder in steps if folder.parent.name.isdecimal()}
    for folder in (given, given / MODEL_FOLDER, *(by_step[step] for step in sorted(by_step, reverse=True))):
        if os.path.isfile(folder / CONFIG):  # noqa: PTH113 (never raises)
            return folder.absolute()
    cause = f"is no LeRobot checkpoint: neither it nor a {MODEL_FOLDER} folder in it has a {CONFIG}"
    raise InputError(f"{cause}; a policy in Python is named as file.py:name", code=Code.FILE, file=given)
