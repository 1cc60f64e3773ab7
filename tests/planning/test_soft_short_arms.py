"""Work at the edge of what a soft or a short arm can do. Each run is judged again from its physics record."""

import pytest

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

CASES = {
    "the grasp of a sponge suits the wiping": ("wipe_table", "aloha", 5004),
    "the force of a wipe is steady": ("wipe_table", "aloha", 5018),
    "a screwdriver is not levered round in the jaws": ("drive_screw", "aloha", 5003),
    "a screw is begun only with a stroke that can be repeated": ("drive_screw", "aloha", 5000),
    "a nearer spot is found when the best is out of reach": ("over_the_wall", "aloha", 5020),
    "a cube is carried past the resting arm and drops straight": ("repeated_pick_place", "aloha", 5004),
    "a stiff drawer is pulled by the near end of its handle": ("open_drawer", "aloha", 5011),
    "a hand backs away without straightening its wrist": ("pour_water", "aloha", 5014),
    "a tumbler that sits a little off is still tipped": ("pour_water", "aloha", 5041),
    "fingertips lean outward to push far out": ("push_to_goal", "so101", 5001),
}


@pytest.mark.parametrize(("task", "robot", "seed"), CASES.values(), ids=list(CASES))
def test_it_succeeds_and_the_physics_agrees(task, robot, seed):
    outcome = measure(task, RunConfig(robot=robot, seed=seed))
    assert (outcome.status, outcome.message) == ("succeeded", "")
