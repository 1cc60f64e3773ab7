"""The benchmark's judge tells a true ending from a false one, in records that no executor made."""

import re

import pytest

from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.placement import At
from tests.bench.gantry import HIGH, OPEN, carry, drive, sweep
from tests.executor.rig import box, crate

CUBE = box("cube", (0.2, 0, 0.02), mass=0.1)
PLATE = box("plate", (-0.2, 0, 0.005), (0.08, 0.08, 0.005))
BOTTLE = box("bottle", (0.2, 0, 0.07), (0.012, 0.012, 0.07), 0.1)
ON_PLATE = carry((0.2, 0, 0.02), (-0.2, 0, 0.0305))
CUBE_ON_PLATE = {"on": [("cube", "plate")]}


def ball(name, at, radius=0.01):
    position = " ".join(map(str, at))
    return f'<body name="{name}" pos="{position}"><freejoint/><geom size="{radius}" mass=".01"/></body>'


def chest(joint, at=0.0):
    """A drawer that runs toward -x, standing `at` from shut."""
    tray = crate("drawer", -at, 0, 0.07, 0.04).replace("<geom", f'<joint type="slide" {joint}/><geom', 1)
    panels = (
        '<geom type="box" size=".07 .08 .004" pos="0 0 -.008"/><geom type="box" size=".07 .08 .004" pos="0 0 .06"/>'
    )
    return f'<body name="chest" pos=".3 .3 .02">{panels}{tray}</body>'


def expect(faults, *patterns):
    assert len(faults) == len(patterns), faults
    assert all(re.search(pattern, fault) for pattern, fault in zip(patterns, faults, strict=True)), faults


@pytest.mark.parametrize(
    ("goal", "claim", "patterns"),
    [
        ((0, 0.2, 0.08), At("cube", (0, 0.2, 0.08)), []),
        ((0, 0.2, 0.021), At("cube", (0, 0.25, 0.02)), ["not under its target: it is 0.050 m aside"]),
        ((0, 0.2, 0.021), At("cube", (0, 0.2, 0.02), (1, 0, 0, 1)), ["90 degrees from the way up"]),
        ((0, 0.6, 0.021), At("cube", (0, 0.6, 0.02)), ["fell 0.700 m to the ground"]),
    ],
)
def test_a_thing_let_go_at_a_pose_must_rest_under_it_the_right_way_up(goal, claim, patterns, tmp_path):
    faults = Claims(at=[claim]).faults(drive(tmp_path, CUBE, carry((0.2, 0, 0.02), goal)))
    expect(faults, *patterns)


@pytest.mark.parametrize(
    ("site", "holds"),
    [
        ('type="box" size=".03 .03 .002" pos=".225 .025 0"', True),
        ('type="cylinder" size=".03 .002" pos=".225 .025 0"', False),
        ('type="box" size=".03 .03 .002" pos=".235 0 0"', False),
        ('type="box" size=".03 .03 .02" pos=".2 0 .15"', False),
        ('type="box" size=".03 .03 .02" pos=".2 0 -.15"', False),
    ],
)
def test_a_region_has_an_outline_and_a_level(site, holds, tmp_path):
    run = drive(tmp_path, f'{CUBE}<site name="zone" {site}/>')
    assert Claims(on=[("cube", "zone")]).faults(run) == ([] if holds else ["cube is not on zone"])


def test_left_is_not_right(tmp_path):
    run = drive(tmp_path, CUBE + box("plate", (0.2, 0.12, 0.005), (0.05, 0.05, 0.005)))
    assert Claims(beside=[("cube", "plate", (0, -1))]).faults(run) == []
    expect(Claims(beside=[("cube", "plate", (0, 1))]).faults(run), "cube is not beside plate")


@pytest.mark.parametrize(
    ("joint", "at", "is_open"),
    [
        ('axis="-1 0 0" range="0 .12"', 0, False),
        ('axis="-1 0 0" range="0 .12" ref=".12"', 0.12, True),
        ('axis="-1 0 0" range="-.12 0"', 0.12, True),
        ('axis="1 0 0" range="0 .12" ref=".12"', 0, False),
        ('axis="1 0 0" range="-.12 .005"', 0, False),
    ],
)
def test_a_drawer_is_shut_where_it_is_in_its_chest_wherever_zero_is(joint, at, is_open, tmp_path):
    run = drive(tmp_path, chest(joint, at))
    opened, closed = (Claims(work=[(call, {"target": "drawer"})]).faults(run) for call in ("eisa.open", "eisa.close"))
    expect(closed if is_open else opened, "drawer is not")
    assert (opened if is_open else closed) == []


@pytest.mark.parametrize(
    ("resistance", "stays"),
    [
        ('stiffness="5" damping="300"', False),
        ('stiffness=".05" damping="5000"', False),  # a day to close
        ('stiffness="5" damping="300" frictionloss=".4"', False),
        ('stiffness="5" damping="300" frictionloss=".8"', True),
        ('stiffness="5" damping="300" springref=".2"', True),  # it is held against the open stop
    ],
)
def test_a_drawer_that_a_spring_closes_is_not_open_however_slowly(resistance, stays, tmp_path):
    run = drive(tmp_path, chest(f'axis="-1 0 0" range="0 .12" ref=".12" {resistance}', 0.12))
    faults = Claims(work=[("eisa.open", {"target": "drawer"})]).faults(run)
    assert faults == [] if stays else "drawer does not stay" in faults[-1]


@pytest.mark.parametrize(("degrees", "patterns"), [(0, []), (0.002, [r"ball does not stay: .* in [1-9]\d? s"])])
def test_a_ball_that_has_hardly_begun_to_roll_will_not_stay(degrees, patterns, tmp_path):
    top = f'<body name="top" pos="0 .2 0" euler="0 {degrees} 0"><geom type="box" size=".05 .05 .01"/></body>'
    run = drive(tmp_path, top + ball("ball", (0, 0.2, 0.02)))
    expect(Claims(on=[("ball", "top")]).faults(run), *patterns)


@pytest.mark.parametrize(
    ("bystander", "line", "patterns"),
    [
        (box("tin", (0, 0.3, 0.02), mass=0.1), ((-0.06, 0.3, 0.01), (-0.02, 0.3, 0.01)), []),
        (box("tin", (0, 0.3, 0.02), mass=0.1), ((-0.06, 0.3, 0.01), (0, 0.3, 0.01)), ["tin was shoved by 0.03"]),
        (box("tin", (0.47, 0.3, 0.02), mass=0.1), ((0.4, 0.3, 0.01), (0.5, 0.3, 0.01)), ["tin is on the ground"]),
        (
            box("tin", (0, 0.3, 0.07), (0.01, 0.02, 0.07), 0.1),
            ((-0.05, 0.3, 0.1), (0.03, 0.3, 0.1)),
            ["tin was toppled"],
        ),
        (
            chest('axis="-1 0 0" range="0 .12" ref=".12" damping="9" frictionloss="1"', 0.12),
            ((0.07, 0.3, 0.04), (0.14, 0.3, 0.04)),
            ["drawer was moved by 0.04"],
        ),
    ],
)
def test_a_true_effect_does_not_excuse_harm_to_a_bystander(bystander, line, patterns, tmp_path):
    run = drive(tmp_path, CUBE + PLATE + bystander, ON_PLATE + sweep(*line))
    expect(Claims(**CUBE_ON_PLATE, set_aside=False).faults(run), *patterns)


def test_what_falls_by_itself_is_not_the_robots_doing(tmp_path):
    run = drive(tmp_path, CUBE + PLATE + box("tin", (0.51, 0.3, 0.02), mass=0.1), ON_PLATE)
    assert Claims(**CUBE_ON_PLATE).faults(run) == []


@pytest.mark.parametrize(("height", "patterns"), [(0.0205, []), (0.07, ["tin was set aside and fell by 0.0[45]"])])
def test_only_a_sentence_allows_setting_a_thing_aside_and_only_with_care(height, patterns, tmp_path):
    scene = CUBE + PLATE + box("tin", (-0.2, 0, 0.03), mass=0.1)
    run = drive(tmp_path, scene, carry((-0.2, 0, 0.03), (0, 0.3, height)) + ON_PLATE)
    expect(Claims(**CUBE_ON_PLATE).faults(run), *patterns)
    expect(Claims(**CUBE_ON_PLATE, set_aside=False).faults(run), "tin was shoved")


def test_a_rider_may_go_along_but_not_roll_off(tmp_path):
    claims = Claims(**CUBE_ON_PLATE)
    coin = box("coin", (0.2, 0, 0.043), (0.008, 0.008, 0.003), 0.005)
    assert claims.faults(drive(tmp_path, CUBE + PLATE + coin, ON_PLATE, seconds=1)) == []
    assert Claims(on=[("coin", "cube"), ("cube", "plate")]).faults(tmp_path) == []
    faults = claims.faults(drive(tmp_path, CUBE + PLATE + ball("pea", (0.2, 0, 0.05)), ON_PLATE, seconds=1))
    assert re.match("pea (fell|is on the ground)", faults[-1])


@pytest.mark.parametrize(("wall_m", "seconds", "spilt"), [(0.05, 0.7, False), (0.012, 0.25, True)])
def test_contents_may_roll_about_but_not_out(wall_m, seconds, spilt, tmp_path):
    cup = crate("cup", 0.2, 0, 0.025, wall_m).replace("<geom", "<freejoint/><geom", 1)
    scene = cup + PLATE + ball("bead", (0.215, 0.015, 0.0101), 0.006)
    run = drive(tmp_path, scene, carry((0.2, 0, 0.007), (-0.2, 0, 0.0175)), seconds)
    harmed = [fault for fault in Claims(on=[("cup", "plate")]).faults(run) if re.search("spilt|ground|shoved", fault)]
    assert bool(harmed) == spilt


def test_what_lies_in_a_drawer_goes_with_it_unless_the_chest_topples_it(tmp_path):
    drawer = chest('axis="-1 0 0" range="0 .12" ref=".12" damping="9" frictionloss="1"', 0.12)
    claims, closing = Claims(work=[("eisa.close", {"target": "drawer"})]), sweep((0.07, 0.3, 0.04), (0.215, 0.3, 0.04))
    for half_m, patterns in ((0.015, []), (0.04, ["candle was toppled in drawer"])):
        candle = box("candle", (0.2, 0.3, 0.024 + half_m), (0.008, 0.02, half_m), 0.02)
        expect(claims.faults(drive(tmp_path, drawer + candle, closing, seconds=1.5)), *patterns)


@pytest.mark.parametrize(
    ("fall_m", "words", "patterns"),
    [
        (0.0005, {"gently": ["cube"]}, []),
        (0.01, {"gently": ["cube"]}, [r"cube fell (8|9|10) mm, and the most is 2 mm"]),
        (0.015, {}, []),
        (0.03, {}, [r"cube fell (2[6-9]|30) mm, and the most is 20 mm"]),
        (0.03, {"most_fall_m": {"cube": 0.05}}, []),
    ],
)
def test_a_fall_is_measured_against_what_the_words_allow(fall_m, words, patterns, tmp_path):
    run = drive(tmp_path, CUBE + PLATE, carry((0.2, 0, 0.02), (-0.2, 0, 0.03 + fall_m)))
    expect(Claims(**CUBE_ON_PLATE, **words).faults(run), *patterns)


def test_a_load_may_fall_with_a_support_that_is_dropped_on_purpose(tmp_path):
    coin = box("coin", (0, 0, 0.006), (0.012, 0.012, 0.006), 0.02)
    run = drive(
        tmp_path, CUBE + coin, carry((0, 0, 0.0055), (0.2, 0, 0.046)) + carry((0.2, 0, 0.02), (0, 0.2, 0.06)), seconds=1
    )
    expect(Claims(on=[("coin", "cube")], moved=["cube"]).faults(run), r"coin fell [34]\d mm")
    assert Claims(on=[("coin", "cube")], at=[At("cube", (0, 0.2, 0.06))]).faults(run) == []


def test_standing_is_not_lying(tmp_path):
    run = drive(tmp_path, BOTTLE + box("bar", (0, 0.3, 0.012), (0.07, 0.012, 0.012), 0.1))
    assert Claims(standing=["bottle"], lying=["bar"]).faults(run) == []
    assert Claims(standing=["bar"], lying=["bottle"]).faults(run) == ["bar is not standing", "bottle is not lying"]


def test_a_bottle_that_is_knocked_over_where_it_was_put_is_not_well_placed(tmp_path):
    placing = carry((0.2, 0, 0.1), (0, 0, 0.1005))
    claims = Claims(on=[("bottle", "table")])
    assert claims.faults(drive(tmp_path, BOTTLE, placing)) == []
    run = drive(tmp_path, BOTTLE, [*placing, *sweep((-0.05, 0, 0.1), (0.03, 0, 0.1)), (0, 0, HIGH, OPEN)])
    assert "bottle toppled by 90 degrees after it was let go" in claims.faults(run)


def test_a_program_claims_only_the_last_word_on_each_thing():
    def registered(call_id, **arguments):
        return {"kind": "registered", "call_id": call_id, "arguments": arguments}

    calls = [
        registered("eisa.open", target="drawer"),
        *({"kind": "pick", "object": "pen"}, {"kind": "place", "object": "pen", "on": "desk"}),
        {"kind": "pick", "object": "cube"},
        {"kind": "place", "object": "cube", "at": {"kind": "target_ref", "target": "spot"}},
        *({"kind": "pick", "object": "can"}, registered("eisa.set_down", target="bin", inside=True, max_drop=0.1)),
        registered("eisa.close", target="drawer"),
        {"kind": "pick", "object": "pen"},
    ]
    targets = {"spot": {"kind": "cyclic_pose", "values": [{"position": [1, 2, 3], "quaternion_wxyz": [0, 1, 0, 0]}]}}
    items = [{"kind": "invoke", "call": call} for call in calls]
    claims = Claims.of({"targets": targets, "program": {"kind": "sequence", "items": items}})
    assert (claims.on, claims.held, claims.inside) == ([], ["pen"], [("can", "bin")])
    assert claims.at == [At("cube", [1, 2, 3], [1, 0, 0, 0], ["drawer", "pen", "can"])]
    assert ([call_id for call_id, _ in claims.work], claims.most_fall_m) == (["eisa.close"], {"can": 0.1})
