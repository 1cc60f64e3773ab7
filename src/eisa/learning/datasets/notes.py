"""What is stored of an episode besides its arrays."""

from pydantic import JsonValue

from eisa.api.config import Seed
from eisa.isa.base import Model
from eisa.learning.expert import Span
from eisa.learning.rollout import TaskSpec


class Notes(Model):
    """How an episode came about, and what it was judged by."""

    seed: Seed
    versions: dict[str, str]
    digests: dict[str, str]
    terms: TaskSpec
    spans: tuple[Span, ...]
    disturbances: tuple[dict[str, JsonValue], ...]
