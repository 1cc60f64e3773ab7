"""Planning problems in small scenes. Nothing here steps the physics."""

import numpy as np

from eisa.geometry.transform import UP
from eisa.isa.contract import Preferences
from eisa.isa.parameters import Carry
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.search import search
from eisa.planning.stages.carry import CarryRequest
from eisa.planning.stages.pick import ChooseGrasp, CloseGripper, Pick
from tests.executor.rig import Bench


def group_in(*bodies, robot="panda"):
    """The robot's first arm, as it starts among these bodies."""
    manager = Bench(*bodies, robot=robot).executor._manager
    return GroupState(manager.scene, manager.state(), next(iter(manager.scene.arms)))


def carry(kind, entity, goal, **preferences):
    """A stage of this kind for a CARRY."""
    parameters = Carry.model_validate({"object": entity, "goal": goal})
    return kind(CarryRequest(parameters, Preferences.model_validate(preferences), "carry", True, None))


def pick(entity, *later, approach=-UP):
    """The stages that grasp the entity, with the cheap tests of the later ones, and then those."""
    tests = [test for stage in later if (test := stage.grasp_test())]
    choose = ChooseGrasp(Pick(GraspQuery(entity, np.asarray(approach)), STANDOFFS_M, lambda group, load: 0, tests))
    return [choose, CloseGripper(lambda group, load: load), *later]


def last_solution(group, stages):
    """That of the last stage, in a search of all of them."""
    return search(stages, group)[-1][-1]


def holding(group, entity):
    """The state with the entity grasped from above."""
    return last_solution(group, pick(entity)).after


def tool_track(solution, phase):
    """The tool's positions along each segment of this phase."""
    arm = solution.after.arm
    paths = (segment.path for segment in solution.segments if segment.phase == phase)
    return [np.array([arm.tool(joints).position for joints in path]) for path in paths]
