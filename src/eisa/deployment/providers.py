"""Grounding providers: what a call needs to know of one robot and scene, and that a program should not say."""

from typing import ClassVar, Literal

from eisa.isa.base import Model, Point
from eisa.isa.spatial import Quaternion


class GroundingProvider(Model):
    """The base of all providers. One is declared under `runtime_services`, and selected by `provider_id`."""

    provider_id: ClassVar[str]
    call_id: ClassVar[str]


class ConfiguredHandoverPose(GroundingProvider):
    """The pose at which the object ends after a handover."""

    provider_id = "simulation.configured_handover_pose"
    call_id = "hand_over"

    kind: Literal["configured_pose"]
    final_position: Point
    final_quaternion_xyzw: Quaternion
    middle_position: Point | None = None  # ours: where the hands meet
