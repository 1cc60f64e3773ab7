"""The error taxonomy (A.8.3): a stable category, a dot, and a detail."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue

from eisa.isa.base import Model

CATEGORIES = (
    "INVALID|UNSUPPORTED|REFERENCE|PRECONDITION|PERCEPTION|PLANNING|"
    "EXECUTION|SAFETY|HARDWARE|TIMEOUT|CANCELLED|INTERNAL"
)


class Code(StrEnum):
    """The codes that this implementation gives. Another may add details under the same categories."""

    FILE = "INVALID.FILE"
    SYNTAX = "INVALID.SYNTAX"
    SCHEMA = "INVALID.SCHEMA"
    UNIT = "INVALID.UNIT"
    TOO_LARGE = "INVALID.TOO_LARGE"
    PROGRAM = "INVALID.PROGRAM"
    SCENE = "INVALID.SCENE"
    RELAXED_CONSTRAINT = "INVALID.RELAXED_CONSTRAINT"
    IDEMPOTENCY_CONFLICT = "INVALID.IDEMPOTENCY_CONFLICT"

    VERSION = "UNSUPPORTED.VERSION"
    OPERATION = "UNSUPPORTED.OPERATION"
    FEATURE = "UNSUPPORTED.FEATURE"
    RESOURCE = "UNSUPPORTED.RESOURCE"
    PREDICATE = "UNSUPPORTED.PREDICATE"
    PARAMETER = "UNSUPPORTED.PARAMETER"
    PHRASE = "UNSUPPORTED.PHRASE"
    CONSTRAINT_UNENFORCEABLE = "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE"

    UNKNOWN_NAME = "REFERENCE.UNKNOWN_NAME"
    AMBIGUOUS = "REFERENCE.AMBIGUOUS"
    FRAME_UNAVAILABLE = "REFERENCE.FRAME_UNAVAILABLE"
    UNKNOWN_INSTRUCTION = "REFERENCE.UNKNOWN_INSTRUCTION"
    FRAME_STALE = "REFERENCE.FRAME_STALE"
    WORLD_STALE = "REFERENCE.WORLD_STALE"
    TARGET_MOVED = "REFERENCE.TARGET_MOVED"
    CAPABILITY_PROFILE_STALE = "REFERENCE.CAPABILITY_PROFILE_STALE"
    DEPLOYMENT_STALE = "REFERENCE.DEPLOYMENT_STALE"

    UNSATISFIED = "PRECONDITION.UNSATISFIED"
    FORBIDDEN = "PRECONDITION.FORBIDDEN"
    UNCONFIRMED = "PRECONDITION.UNCONFIRMED"

    NOT_MEASURABLE = "PERCEPTION.NOT_MEASURABLE"
    LOST_TRACK = "PERCEPTION.LOST_TRACK"
    NOT_FOUND = "PERCEPTION.NOT_FOUND"
    UNCERTAIN = "PERCEPTION.UNCERTAIN"
    VIEWPOINT_UNREACHABLE = "PERCEPTION.VIEWPOINT_UNREACHABLE"

    OUT_OF_REACH = "PLANNING.OUT_OF_REACH"
    TOO_WIDE = "PLANNING.TOO_WIDE"
    TOO_HEAVY = "PLANNING.TOO_HEAVY"
    TOO_WEAK = "PLANNING.TOO_WEAK"
    NO_GRASP = "PLANNING.NO_GRASP"
    NO_FREE_SPOT = "PLANNING.NO_FREE_SPOT"
    GOAL_IN_COLLISION = "PLANNING.GOAL_IN_COLLISION"
    START_IN_COLLISION = "PLANNING.START_IN_COLLISION"
    UNSTABLE = "PLANNING.UNSTABLE"
    CONTRADICTION = "PLANNING.CONTRADICTION"
    MODEL = "PLANNING.MODEL"
    SEARCH_EXHAUSTED = "PLANNING.SEARCH_EXHAUSTED"

    GOAL_NOT_REACHED = "EXECUTION.GOAL_NOT_REACHED"
    GOAL_UNVERIFIED = "EXECUTION.GOAL_UNVERIFIED"
    SIDE_EFFECT = "EXECUTION.SIDE_EFFECT"
    NOT_AT_REST = "EXECUTION.NOT_AT_REST"
    FAILURE_PREDICATE = "EXECUTION.FAILURE_PREDICATE"
    EMPTY_GRASP = "EXECUTION.EMPTY_GRASP"
    SLIP = "EXECUTION.SLIP"
    NO_SUPPORT = "EXECUTION.NO_SUPPORT"
    NOT_RELEASED = "EXECUTION.NOT_RELEASED"
    JAMMED = "EXECUTION.JAMMED"
    NO_CONTACT = "EXECUTION.NO_CONTACT"
    DECOUPLED = "EXECUTION.DECOUPLED"
    SPILLED = "EXECUTION.SPILLED"
    BLOCKED = "EXECUTION.BLOCKED"
    TRACKING = "EXECUTION.TRACKING"

    HARMFUL = "SAFETY.HARMFUL"
    COLLISION = "SAFETY.COLLISION"
    INVARIANT = "SAFETY.INVARIANT"
    KINEMATIC_LIMIT = "SAFETY.KINEMATIC_LIMIT"
    WRENCH = "SAFETY.WRENCH"
    WORKSPACE = "SAFETY.WORKSPACE"
    CLEARANCE = "SAFETY.CLEARANCE"
    HUMAN_DISTANCE = "SAFETY.HUMAN_DISTANCE"
    STABILITY = "SAFETY.STABILITY"
    WATCHDOG = "SAFETY.WATCHDOG"
    SUPERVISOR = "SAFETY.SUPERVISOR"
    POLICY = "SAFETY.POLICY"

    DRIVE_FAULT = "HARDWARE.DRIVE_FAULT"
    FALL = "HARDWARE.FALL"
    EMERGENCY_STOP = "HARDWARE.EMERGENCY_STOP"

    TIMEOUT = "TIMEOUT.DURATION"
    DEADLINE = "TIMEOUT.DEADLINE"

    PREDECESSOR = "CANCELLED.PREDECESSOR"
    BY_CLIENT = "CANCELLED.BY_CLIENT"
    PREEMPTED = "CANCELLED.PREEMPTED"
    FAIL_FAST = "CANCELLED.FAIL_FAST"
    HALTED = "CANCELLED.HALTED"

    INTERNAL = "INTERNAL.FAULT"
    RESTARTED = "INTERNAL.RESTARTED"


class Error(Model):
    """What went wrong, in words for a person and in `details` for a program."""

    code: Annotated[str, Field(pattern=rf"^({CATEGORIES})\.[A-Za-z0-9_.]+$")]
    message: str
    details: dict[str, JsonValue] = Field(default_factory=dict)

    def matches(self, *patterns: str) -> bool:
        """Whether one of them is this code, its category (`SAFETY` or `SAFETY.*`), or `*`."""
        return any(each == "*" or f"{self.code}.".startswith(each.removesuffix(".*") + ".") for each in patterns)


class Failure(Exception):
    """A well-formed request that cannot be met: a refusal before motion, and a failure after."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.error = Error(code=str(code), message=message, details=details)


class InputError(Exception):
    """Bad input, with the file, the line and the path within the document where they are known."""

    def __init__(
        self, cause: str, *, code: str = Code.SCHEMA, file: Path | None = None, line: int | None = None, path: str = ""
    ) -> None:
        where = ":".join(str(part) for part in (file, line) if part is not None)
        super().__init__(": ".join(part for part in (where, path, cause) if part))
        self.cause = cause
        self.code = code
        self.file = file
        self.line = line
        self.path = path

    @property
    def error(self) -> Error:
        """The same as an `Error`, for a result or a reply."""
        file = str(self.file) if self.file else None
        return Error(
            code=str(self.code), message=str(self), details={"file": file, "line": self.line, "path": self.path}
        )
