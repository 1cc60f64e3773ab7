"""Work at the edge of what a soft or a short arm can do. Each run is judged again from its physics record."""

import pytest

from tests.tasks.variants import Stated, outcome_of

pytestmark = pytest.mark.slow

CASES = {
    "a large sponge on a high tray is grasped to suit the wiping": (
        "wipe_table",
        "aloha",
        {"tray_table": Stated((-0.03, -0.025), 5, (1, 1.04, 1.6)), "sponge": Stated(turn_deg=168, scale=1.15)},
    ),
    "the force of a wipe is steady with a heavy sponge": (
        "wipe_table",
        "aloha",
        {"tray_table": Stated((0, -0.035), 8), "sponge": Stated(turn_deg=-117, scale=1.13, mass_kg=0.077)},
    ),
    "a screwdriver is not levered round in the jaws": (
        "drive_screw",
        "aloha",
        {"holder": Stated((0.014, -0.015), 21), "workpiece": Stated((0.003, 0.036), 166, resistance=0.64)},
    ),
    "a stiff screw is begun only with a stroke that can be repeated": (
        "drive_screw",
        "aloha",
        {"holder": Stated((-0.017, -0.023), -29), "workpiece": Stated((0, 0.014), 133, resistance=1.93)},
    ),
    "a nearer spot is found when the middle of a far tray is out of reach": (
        "over_the_wall",
        "aloha",
        {
            "wall": Stated(scale=(1.08, 1.07, 1.12)),
            "tray": Stated((0.043, -0.042), 14),
            "block": Stated((0.058, 0.032), 59, mass_kg=0.357),
        },
    ),
    "a cube is carried past the resting arm and drops straight": (
        "repeated_pick_place",
        "aloha",
        {"cube": Stated((0.009, 0.028), 11, 0.88, 0.137)},
    ),
    "a cube at full stretch is grasped so that it can be lifted": (
        "repeated_pick_place",
        "aloha",
        {"cube": Stated((-0.021, 0.02), -48, 0.99, 0.124)},
    ),
    "a stiff drawer is pulled": ("open_drawer", "aloha", {"chest": Stated((-0.031, -0.068), 1, 0.93, resistance=3.39)}),
    "a hand backs away without straightening its wrist": (
        "pour_water",
        "aloha",
        {"cup": Stated((0.033, -0.04), -8, 1.14), "coaster": Stated((0.034, -0.038), 83)},
    ),
    "a light tumbler that sits a little off is still tipped": (
        "pour_water",
        "aloha",
        {
            "cup": Stated((-0.047, 0.011), -21, 0.97),
            "coaster": Stated((0.008, 0.009), -160),
            "tumbler": Stated(scale=(1.05, 1.01, 0.99), mass_kg=0.064),
        },
    ),
    "fingertips lean outward to push far out": (
        "push_to_goal",
        "so101",
        {"goal": Stated((-0.062, 0)), "box": Stated((0.035, -0.021), -131, (1.13, 0.98, 0.9), 0.143)},
    ),
    "fingers that reach further as they close do not swing into the drawer": (
        "open_drawer",
        "stretch",
        {"chest": Stated((-0.014, 0.049), -5, 1.06)},
    ),
    "a wheel that sticks out of the chassis keeps clear of the table's stand": (
        "open_drawer",
        "stretch",
        {"chest": Stated(shift_m=(-0.02, 0.109), turn_deg=6, scale=1.02, resistance=2.73)},
    ),
    "a hand is not set down within a millimeter of a rim where there is a spot with more room": (
        "sort_into_bins",
        "ur10",
        {
            "red_bin": Stated(shift_m=(0.003, -0.001), turn_deg=-2),
            "red_cube": Stated(shift_m=(-0.025, 0.034), turn_deg=-56, scale=1.03, mass_kg=0.053),
            "red_ball": Stated(shift_m=(-0.002, -0.012), scale=1.2, mass_kg=0.035),
        },
    ),
    "force control does not overspeed a joint near a singularity": (
        "open_door",
        "aloha",
        {"cupboard": Stated(shift_m=(0.025, -0.088), turn_deg=-11, scale=0.91, resistance=3.57)},
    ),
    "a coat is stowed clear of the arm": (
        "hang_coat",
        "panda_mobile",
        {
            "coat": Stated(shift_m=(0.0, 0.338), mass_kg=0.26),
            "rack": Stated(shift_m=(0.12, -0.046), turn_deg=3, scale=0.96),
            "low_table": Stated(shift_m=(0.267, 0.083), turn_deg=107),
        },
    ),
}


@pytest.mark.parametrize(("task", "robot", "objects"), CASES.values(), ids=list(CASES))
def test_it_succeeds_and_the_physics_agrees(tmp_path, task, robot, objects):
    assert outcome_of(tmp_path, task, robot, **objects) == ("succeeded", "")


def test_a_wipe_that_chatters_is_not_called_steady(tmp_path, monkeypatch):
    monkeypatch.setattr("eisa.retarget.translation.SLIDING_SPEED", 0.05)
    task, robot, objects = CASES["a large sponge on a high tray is grasped to suit the wiping"]
    assert outcome_of(tmp_path, task, robot, **objects)[0] != "false"
