"""Effect monitors: what counts as evidence that a call did its work."""

from typing import Annotated, Literal

from pydantic import Field

from eisa._util.documents.field_support import Unused
from eisa.isa.base import Amount, Count, Model


class MonitorParams(Model):
    """An effect monitor's thresholds. Those of letting go and of holding force are unused: contact decides."""

    consecutive_samples: Annotated[Count, Field(ge=1, le=1000)] | None = None
    attached_translation_threshold: Amount | None = None
    attached_rotation_threshold: Amount | None = None
    detached_translation_threshold: Unused[Amount | None] = None
    detached_rotation_threshold: Unused[Amount | None] = None
    force_absent_threshold: Unused[Amount | None] = None
    force_present_threshold: Unused[Amount | None] = None
    joint_success_tolerance: Unused[Amount | None] = None
    joint_failure_tolerance: Unused[Amount | None] = None


class EffectMonitorRef(Model):
    """The monitor that verifies a call, by id and revision."""

    monitor_id: Literal["builtin.composite_effect"]
    revision: Literal["1"]
    params: MonitorParams = MonitorParams()


COMPOSITE_EFFECT = EffectMonitorRef(monitor_id="builtin.composite_effect", revision="1")
