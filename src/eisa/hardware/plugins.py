"""Finds a driver that another package brings."""

from importlib.metadata import EntryPoint, entry_points

from eisa.hardware.abilities import DriverFactory, Environment, Resets
from eisa.hardware.protocol import Driver
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly
from eisa.robots.torso import TORSO

GROUP = "eisa.drivers"
BUNDLED = {"robosuite": EntryPoint("robosuite", "eisa.robosuite.environment:RobosuiteEnvironment", GROUP)}


def environment_kind(name: str | None) -> type[Environment] | None:
    """The class that a driver's name stands for, if that driver brings its own scene and robot."""
    found = _load(name) if name else None
    return found if isinstance(found, type) and issubclass(found, Environment) else None


def workers_for(name: str | None, workers: int | None, cluster: str | None) -> int | None:
    """How many workers may use a driver at once: one, unless it is the simulator or has environments."""
    if not name or environment_kind(name):
        return workers
    if cluster or workers not in (None, 1):
        raise InputError(f"the driver {name!r} has one robot; drop --{'cluster' if cluster else 'workers'}")
    return 1


def open_driver(name: str, assembly: Assembly, connect: DriverFactory | None = None, seed: int | None = None) -> Driver:
    """Makes and checks a driver. `name` is an entry point of the group `eisa.drivers`, or `module:factory`.

    The driver of an `Environment` comes from the `connect` of a reset. With a `seed`, one that can is reset.
    """
    if connect is None and environment_kind(name):
        cause = f"the driver {name!r} runs one episode of its own scene at a time, so it cannot be served"
        raise InputError(cause, code=Code.FEATURE)
    try:
        driver = (connect or _load(name))(assembly)
        if seed is not None and isinstance(driver, Resets):
            driver.reset(seed)
    except OSError as error:
        raise InputError(f"the driver {name!r} cannot reach its robot: {error}", code=Code.DRIVE_FAULT) from None
    if missing := [member for member in ("info", "observe", "apply") if not hasattr(driver, member)]:
        raise InputError(f"{name!r} gave no driver: it lacks {', '.join(missing)}")
    seen = driver.observe()
    body = assembly.robot.body
    jointed = body.arms.keys() | ({TORSO} if body.torso else set())
    if missing := sorted((jointed - seen.joints.keys()) | (body.grippers.keys() - seen.grips.keys())):
        raise InputError(f"the driver {name!r} does not report {', '.join(missing)}; is it for this robot?")
    if body.base and seen.base is None:
        raise InputError(f"the driver {name!r} does not report where the base is; is it for this robot?")
    return driver


def _load(name: str) -> DriverFactory:
    installed = BUNDLED | {point.name: point for point in entry_points(group=GROUP)}
    if name not in installed and ":" not in name:
        hint = f"{suggest(name, installed)}; or give module:factory"
        raise InputError(f"there is no driver {name!r}; {hint}", code=Code.UNKNOWN_NAME)
    try:
        factory: DriverFactory = (installed.get(name) or EntryPoint(name, name, GROUP)).load()
    except (ImportError, AttributeError, AssertionError, TypeError, ValueError) as error:
        raise InputError(f"the driver {name!r} cannot be loaded: {error}", code=Code.UNKNOWN_NAME) from None
    if not callable(factory):
        raise InputError(f"the driver {name!r} is no function from an assembly to a driver")
    return factory
