"""The stages that serve the goals of CARRY and EXERT. A new skill is a new stage, listed here."""

from eisa.planning.stages.articulation import MoveHandle
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.contact import ContactStage
from eisa.planning.stages.cover import Cover
from eisa.planning.stages.handover import Offer
from eisa.planning.stages.hang import Hang
from eisa.planning.stages.hang_by_eye import HangByEye
from eisa.planning.stages.hook import Hook
from eisa.planning.stages.insertion import Insert
from eisa.planning.stages.lift import Lift
from eisa.planning.stages.place import Place
from eisa.planning.stages.pour import Pour, Right
from eisa.planning.stages.press import Press
from eisa.planning.stages.push import Push
from eisa.planning.stages.regrasp import SetDownForRegrasp
from eisa.planning.stages.reorient import Reorient
from eisa.planning.stages.roll import Roll
from eisa.planning.stages.screw import DriveScrew
from eisa.planning.stages.strike import Strike
from eisa.planning.stages.to_edge import SlideToEdge
from eisa.planning.stages.tool_push import PushWithTool, RollWithTool
from eisa.planning.stages.wipe import Wipe

# The first that serves a goal is used.
CARRY_STAGES: tuple[type[CarryStage], ...] = (
    *(Lift, Right, Pour, Offer, SetDownForRegrasp, Reorient),
    *(Place, Cover, Hang, Insert),
)
STAND_INS: tuple[type[CarryStage], ...] = (Insert, HangByEye)
CONTACT_STAGES: tuple[type[ContactStage], ...] = (
    *(MoveHandle, Wipe, DriveScrew, SlideToEdge, Roll, Push),
    *(RollWithTool, PushWithTool, Strike, Hook, Press),
)
