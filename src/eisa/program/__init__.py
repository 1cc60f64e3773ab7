"""Level 2: the Task Program language, with its schema, loading, expansion, and the checks that need no scene."""

from eisa.program.calls import HandOverCfg, PickCfg, PlaceCfg, RegisteredSemanticCallCfg
from eisa.program.expansion import Call, Program, Segment
from eisa.program.grasp_state import check_alone
from eisa.program.loader import load_program
from eisa.program.targets import CyclicPoseTargetCfg, PoseCfg, TargetRefCfg
from eisa.program.tree import (
    BarrierCfg,
    InvokeCfg,
    ParallelCfg,
    RepeatCfg,
    SegmentCfg,
    SequenceCfg,
    TaskProgramCfg,
    TaskProgramIntegrationCfg,
)
from eisa.program.validators import (
    ArticulationJointPositionCfg,
    ObjectLiftedCfg,
    ObjectNearTargetCfg,
    ObjectRelativePositionCfg,
    ObjectUprightCfg,
    WaitStableCfg,
)

__all__ = [
    "ArticulationJointPositionCfg",
    "BarrierCfg",
    "Call",
    "CyclicPoseTargetCfg",
    "HandOverCfg",
    "InvokeCfg",
    "ObjectLiftedCfg",
    "ObjectNearTargetCfg",
    "ObjectRelativePositionCfg",
    "ObjectUprightCfg",
    "ParallelCfg",
    "PickCfg",
    "PlaceCfg",
    "PoseCfg",
    "Program",
    "RegisteredSemanticCallCfg",
    "RepeatCfg",
    "Segment",
    "SegmentCfg",
    "SequenceCfg",
    "TargetRefCfg",
    "TaskProgramCfg",
    "TaskProgramIntegrationCfg",
    "WaitStableCfg",
    "check_alone",
    "load_program",
]
