"""Runs in an environment that brings its own scene and robot: that of a driver such as `robosuite`."""

from dataclasses import replace
from pathlib import Path

from eisa.api.config import OWN_ROBOT, RunConfig
from eisa.api.environment_task import check_needs_no_driver
from eisa.api.workcell_spec import WorkcellSpec
from eisa.hardware.abilities import Environment, Reset
from eisa.hardware.plugins import environment_kind
from eisa.isa.errors import InputError


def environment_of(spec: WorkcellSpec, options: RunConfig) -> Environment | None:
    """The environment that the scene's file describes, if the driver is one that has environments."""
    if (kind := environment_kind(options.driver)) is None:
        check_needs_no_driver(Path(spec.scene))
        return None
    if options.robot not in (None, OWN_ROBOT) or spec.overrides.model_fields_set:
        raise InputError(
            f"the driver {options.driver!r} has its environment's robot; choose it there, and drop --robot"
        )
    return kind.open(Path(spec.scene))


def reset_to(environment: Environment, spec: WorkcellSpec) -> tuple[WorkcellSpec, Reset]:
    """Resets the environment by the seed. The specification then names the files of that scene and its robot."""
    reset = environment.reset(spec.seed)
    return replace(spec, scene=str(reset.scene), robot=str(reset.robot), own_first=False), reset
