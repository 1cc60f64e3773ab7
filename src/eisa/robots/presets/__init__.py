"""Presets: how a skill is to be done, and how sure a run must be of its effect."""

from eisa.robots.presets.monitors import COMPOSITE_EFFECT, EffectMonitorRef
from eisa.robots.presets.options import HandOverOptions, PickUpOptions, PlaceOptions
from eisa.robots.presets.policies import DynamicCollisionMode, ExecutionRunnerCfg, MotionPolicy
from eisa.robots.presets.preset import EffectAssurance, SkillPolicyPreset

__all__ = [
    "COMPOSITE_EFFECT",
    "DynamicCollisionMode",
    "EffectAssurance",
    "EffectMonitorRef",
    "ExecutionRunnerCfg",
    "HandOverOptions",
    "MotionPolicy",
    "PickUpOptions",
    "PlaceOptions",
    "SkillPolicyPreset",
]
