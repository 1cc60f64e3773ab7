"""Registered calls. A plug-in subclasses `Lowerer`, as each of ours does."""

from eisa.compiler.calls.joint_motion import move_joint
from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.calls.mechanisms import travel_of
from eisa.compiler.steps import Step
from eisa.isa.articulation import JointRange

__all__ = ["Arguments", "JointRange", "Lowerer", "Step", "move_joint", "travel_of"]
