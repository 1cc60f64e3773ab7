"""`task.<robot>.yaml` as it is written."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, JsonValue, model_validator

from eisa._util.documents import Location
from eisa._util.documents.field_support import Unused
from eisa.deployment.overrides import Overrides
from eisa.deployment.settings import Component
from eisa.isa.base import Id, Model

ENVIRONMENTS_OWN = (
    *("environment_id", "simulation", "env", "physics", "physics_config"),
    *("max_episode_steps", "demo_max_attempts", "render_cfg"),
)
Reference = Annotated[Id, AfterValidator(lambda path: path.replace("\\", "/"))]


class Variants(Model):
    """One file for each of another simulator's physics backends. We run the first that is given."""

    default: Reference | None = None
    newton: Reference | None = None


class EnvironmentChoice(Variants):
    """A deployment's scene: one `component`, or a file for each backend."""

    component: Reference | None = None
    variants: Variants = Variants()

    def given(self) -> dict[Location, str]:
        """The files that are named, by their location. The first is the one that runs."""
        files = {("component",): self.component, ("default",): self.default, ("newton",): self.newton}
        listed = (*files.items(), *((("variants", key), file) for key, file in self.variants))
        return {location: file for location, file in listed if file}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [self.component, self.default or self.newton, self.variants.default or self.variants.newton]
        if forms.count(None) != 2:
            raise ValueError("give exactly one of component, default (with newton, if you like) and variants")
        return self


class ProgramComponents(Model):
    """The files of a deployment's program, integration and execution policy."""

    program: Reference
    integration: Reference
    execution_policy: Reference


class EmbodimentChoice(Model):
    """A deployment's robot, and what it changes about that."""

    component: Reference
    overrides: Overrides = Overrides()


class DeploymentFile(Component):
    """A deployment's file, before the components that it names are loaded."""

    id: Id
    environment: EnvironmentChoice
    task_program: ProgramComponents
    embodiment: EmbodimentChoice
    max_episodes: Unused[JsonValue] = None
    num_envs: Unused[JsonValue] = None
    arena_space: Unused[JsonValue] = None
    visualization: Unused[JsonValue] = None
    objective: Unused[JsonValue] = None
    expansion: Unused[JsonValue] = None
    collection: Unused[JsonValue] = None
    headless: Unused[JsonValue] = None
    renderer: Unused[JsonValue] = None
    enable_sensor: Unused[JsonValue] = None

    @model_validator(mode="before")
    @classmethod
    def _one_owner(cls, data: Any) -> Any:
        if repeated := [key for key in ENVIRONMENTS_OWN if isinstance(data, dict) and key in data]:
            raise ValueError(f"{repeated[0]} belongs to the environment; set it in that file")
        return data
