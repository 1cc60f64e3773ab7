"""What is stored of an episode besides its arrays."""

from typing import Annotated

from pydantic import Field, JsonValue

from eisa.api.config import Seed
from eisa.hardware.sim.randomization import Look
from eisa.isa.base import Model
from eisa.learning.expert import Span
from eisa.learning.rollout import TaskSpec

MOST_WAIT = 1_000_000  # steps


class Notes(Model):
    """How an episode came about, and what it was judged by.

    `waits` has the steps for which the robot was held still before a frame, or after the last, with nothing recorded.
    `native` has the attributes of a plug-in driver's own record, whose arrays are among the states.
    """

    seed: Seed
    versions: dict[str, str]
    digests: dict[str, str]
    terms: TaskSpec
    spans: tuple[Span, ...]
    waits: dict[int, Annotated[int, Field(ge=1, le=MOST_WAIT)]] = Field(default_factory=dict)
    disturbances: tuple[dict[str, JsonValue], ...]
    look: Look | None = None
    segmentation_labels: tuple[str, ...] = ()
    native: dict[str, JsonValue] = Field(default_factory=dict)
