"""Annotations: the keys of a node's or a graph's `metadata` that say where in a program it comes from.

An executor ignores them. `metadata` stays free-form, so other authors may use any key for anything.
"""

from typing import Literal

from pydantic import Field, JsonValue

from eisa.isa.base import Flag, Integer
from eisa.isa.view import View

Role = Literal[
    "action", "search", "effect_check", "post_policy", "validator", "baseline", "final_check", "survey", "barrier"
]


class NodeAnnotations(View):
    """What a node is for, and which part of the program it was compiled from."""

    role: Role | None = None
    segment: Integer | None = None
    call: Integer | None = None
    branch: Integer | None = Field(None, description="Its branch of a parallel block.")
    call_id: str | None = Field(None, description="The id of its call, if that is a registered one.")
    holding: str | None = Field(None, description="The object in the hand that its call works with.")
    releases: Flag | None = Field(None, description="Its registered call leaves the hand empty.")
    pours: Flag | None = Field(None, description="Its call may empty the held object.")
    label: str | None = Field(None, description="The step in words, for people.")
    tidies: Flag | None = Field(None, description="It runs even if the work before it fails.")
    recovery: Integer | None = Field(None, description="The number of the recovery that it belongs to.")
    origin: str | None = Field(None, description="Its id without the recovery's prefix.")


class SegmentHeading(View):
    """One of the program's segments."""

    index: Integer
    id: str
    name: str
    instruction: str | None = None


class GraphAnnotations(View):
    """The program that a graph was compiled from, and what it was compiled with."""

    program_id: str | None = None
    instruction: str | None = Field(None, description="The task in words.")
    segments: tuple[SegmentHeading, ...] = ()
    registered_calls: dict[str, str] | None = Field(None, description="The revision of each call's lowerer.")
    integration_fingerprint: str | None = None
    relayed: tuple[Integer, ...] | None = Field(None, description="The calls that begin with a regrasp.")
    workflow_recoveries: Integer | None = Field(None, description="How many the execution policy allows a call.")
    defaults: JsonValue = Field(None, description="The scene, robot, seed and perception that it runs with.")
    deployment: JsonValue = Field(None, description="The file and fingerprint of its deployment.")
    scene_overrides: JsonValue = None
