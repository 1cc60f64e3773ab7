"""The frame rate, action space and cameras with which a policy that LeRobot trained must be run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, get_args

from eisa.executor.learned.spaces import ACTION, STATE
from eisa.hardware.sim.rgb_camera import IMAGES, CameraConfig, parse_cameras
from eisa.isa.action_space import ActionSpace
from eisa.isa.errors import InputError
from eisa.learning.datasets.pose_padding import is_padded
from eisa.learning.env_factory import EnvFactory
from eisa.learning.lerobot.checkpoint import Checkpoint
from eisa.learning.lerobot.training_data import TrainingData


class Interface(NamedTuple):
    """How a policy meets the robot. As the options of a command, any part may be left out."""

    fps: int | None = None
    actions: ActionSpace | None = None
    cameras: tuple[CameraConfig, ...] = ()


def dataset_interface(data: TrainingData, env: EnvFactory, given: Interface) -> Interface:
    """That of a policy which sees all of this dataset's cameras. What is `given` comes first."""
    fps = env.frame_rate(data.fps if given.fps is None else given.fps)
    cameras = given.cameras or tuple(_cameras(data.pixels, data.cameras, env))
    return Interface(fps, _action_space(data, env, fps, given.actions), cameras)


def checkpoint_interface(checkpoint: Checkpoint, env: EnvFactory, given: Interface) -> Interface:
    """That of a checkpoint. Raises `InputError` that names the options for what it cannot tell, or does not fit."""
    pictures = {key: feature.shape for key, feature in checkpoint.inputs.items() if feature.type == "VISUAL"}
    # A model that was fine-tuned keeps all of its base's cameras, at the base's sizes, among its inputs.
    if data := checkpoint.data:
        pixels = {key: size for key, size in data.pixels.items() if key in pictures}
        found = dataset_interface(data._replace(pixels=pixels), env, given)
    else:
        if missing := [f"--{key}" for key in ("fps", "actions") if getattr(given, key) is None]:
            lost = (
                f"its dataset {checkpoint.dataset} is not to be found" if checkpoint.dataset else "it names no dataset"
            )
            cause = f"does not say how it was trained, since {lost}"
            raise InputError(f"{cause}; give {' and '.join(missing)}", file=checkpoint.folder)
        used = [key for key in pictures if key in checkpoint.renamed] or pictures
        pixels = {key: (pictures[key][-1], pictures[key][-2]) for key in used}
        found = given._replace(cameras=given.cameras or tuple(_cameras(pixels, (), env)))
    _check_fit(checkpoint, env, found, pixels)
    return found


def _action_space(data: TrainingData, env: EnvFactory, fps: int, asked: ActionSpace | None) -> ActionSpace:
    """The space whose components have the dataset's names. That holds too for what LeRobot has split or merged."""
    for space in get_args(ActionSpace):
        names = replace(env, actions=space).vectors(fps).names
        if names[ACTION] == data.names.get(ACTION) and names[STATE] == data.names.get(STATE, names[STATE]):
            if asked not in (None, space):
                raise InputError(f"the policy was trained on {space!r} actions, not {asked!r}; drop --actions")
            return space  # type: ignore[no-any-return]
    if asked:
        return asked
    cause = f"the policy was trained on a dataset of {data.robot or 'some robot'}"
    cause += f", whose state and actions are named unlike those of {env.workcell.robot.id}"
    raise InputError(f"{cause}; give that --robot, or --actions if they mean the same")


def _cameras(
    pixels: Mapping[str, tuple[int, int]], recorded: tuple[CameraConfig, ...], env: EnvFactory
) -> Iterator[CameraConfig]:
    """The camera of each picture: as it was recorded, or else the one that `eisa collect` knows by that name."""
    for key, (width, height) in pixels.items():
        name = key.removeprefix(IMAGES)
        camera = next((camera for camera in recorded if camera.key == key), None)
        camera = camera or _named(name, (width, height), env)
        if not camera:
            cause = f"the policy sees {key}, and nothing says where that camera is"
            raise InputError(f"{cause}; give --camera with a file that has {name!r}, at {width}x{height} pixels")
        yield camera


def _named(name: str, pixels: tuple[int, int], env: EnvFactory) -> CameraConfig | None:
    try:
        cameras = env.aimed(parse_cameras(f"{name}:{pixels[0]}x{pixels[1]}"))
    except InputError:
        return None
    return next((camera for camera in cameras if camera.name == name), None)


def _check_fit(checkpoint: Checkpoint, env: EnvFactory, found: Interface, pictures: Mapping[str, object]) -> None:
    assert found.actions
    names = replace(env, actions=found.actions).vectors(env.frame_rate(found.fps)).names
    robot = env.workcell.robot.id
    if checkpoint.action_size != len(names[ACTION]):
        cause = f"gives actions of {checkpoint.action_size} values, and a {found.actions} action of {robot} has"
        raise InputError(f"{cause} {len(names[ACTION])}; give the right --robot and --actions", file=checkpoint.folder)
    shown = {camera.key for camera in env.aimed(found.cameras)}
    if unseen := [key for key in pictures if key not in shown]:
        raise InputError(
            f"sees {unseen[0]}, which is not among the cameras; add it with --camera", file=checkpoint.folder
        )
    trained = checkpoint.data.names if checkpoint.data else {}
    for key, feature in checkpoint.inputs.items():
        if feature.type == "VISUAL":
            continue
        if key not in names:
            cause = f"needs {key}, which is not observed; there are {', '.join(sorted(names.keys() - {ACTION}))}"
            raise InputError(cause, file=checkpoint.folder)
        spare = len(trained.get(key, names[key])) - len(names[key])
        if spare < 0 or (spare and not is_padded(trained[key])):
            cause = (
                f"was trained on {len(trained[key])} values of {key}, and this robot and scene have {len(names[key])}"
            )
            raise InputError(f"{cause}; give the --robot and the task of its dataset", file=checkpoint.folder)
