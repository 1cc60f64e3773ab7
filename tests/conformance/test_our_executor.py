import math
from dataclasses import replace

import pytest

import eisa
from eisa.conformance import run_suite
from eisa.conformance.case import CLAUSES
from tests.conformance.targets import Honest, failures
from tests.executor.opcodes.test_exert import drawer
from tests.executor.rig import ARM, CUBE, PLATE, box

pytestmark = pytest.mark.slow


def test_it_conforms_and_is_left_as_it_was_found():
    target = Honest()
    before = {name: target.bench.position(name) for name in (ARM, "cube")}
    report = run_suite(target)
    assert failures(report) == []
    assert [row["clause"] for row in report.by_clause() if row["passed"]] == list(CLAUSES)
    assert {each.reason for each in report.having("skipped")} <= {
        "every entity is in sight",
        "the profile's operations lack NAVIGATE",
        "there is no slide with a handle",
        "the profile did not change, and no client can make it",
    }
    assert all(math.dist(target.bench.position(name), position) < 0.01 for name, position in before.items())
    assert target.bench.executor.idle and not target.bench.executor.snapshot().held


def test_it_verifies_no_goal_about_what_it_cannot_see():
    target = Honest(CUBE, PLATE, box("hidden", (0.3, 0.4, 0.02), mass=0.1))
    executor, step = target.bench.executor, target.bench.executor.step
    executor.step = lambda seen: step(replace(seen, poses={k: v for k, v in seen.poses.items() if k != "hidden"}))
    target.sleep(2)
    report = run_suite(target, clauses=["A.3"])
    assert [each.verdict for each in report.outcomes if "unseen" in each.case] == ["passed", "passed"]


def test_what_the_executor_does_not_offer_is_skipped_with_the_reason():
    class Modest(Honest):
        def world(self):
            return None

        def discover(self):
            profile = super().discover()
            return profile | {"operations": {"WAIT": profile["operations"]["WAIT"]}}

    report = run_suite(Modest())
    assert failures(report) == [] and report.conforms
    reasons = {each.reason for each in report.having("skipped")}
    assert {"the executor has no world query", "the profile's operations lack REACH"} <= reasons


def test_a_real_robot_gets_nothing_without_consent():
    class Real(Honest):
        def discover(self):
            return super().discover() | {"conditions": {"simulation": "no"}}

    target = Real()
    with pytest.raises(eisa.InputError, match="no consent"):
        run_suite(target)
    assert target.bench.executor.drain() == []
    assert run_suite(target, clauses=["A.12"], consent=lambda: True).conforms


def test_an_interrupt_leaves_nothing_running():
    class Interrupted(Honest):
        def sleep(self, seconds):
            super().sleep(seconds)
            if self.clock_s() == pytest.approx(0.1):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_suite(target := Interrupted(), clauses=["A.7"])
    assert target.bench.executor.idle and target.clock_s() < 1


@pytest.mark.parametrize(
    ("robot", "bodies", "opcodes"),
    [
        ("dual_ur5e", (box("cube", (-0.1, 0.1, 0.02), mass=0.1), drawer().replace("0.72 0.1", "0.42 0.2")), {"EXERT"}),
        (
            "stretch",
            (box("table", (0, -0.9, 0.3), (0.3, 0.3, 0.3)), box("cube", (0, -0.72, 0.62), mass=0.1)),
            {"NAVIGATE"},
        ),
        (
            "spot",
            (
                box("table", (1.1, -0.25, 0.3), (0.25, 0.2, 0.3)),
                box("cube", (0.95, -0.2, 0.62), mass=0.1),
                drawer().replace("0.72 0.1 0.16", "1.25 0.25 0.65"),
            ),
            {"NAVIGATE", "EXERT"},
        ),
    ],
)
def test_it_conforms_with_two_arms_on_wheels_and_on_legs(robot, bodies, opcodes):
    target = Honest(*bodies, robot=robot)
    assert failures(run_suite(target)) == []
    done = {each.result.opcode for each in target.bench.executor.drain() if each.state == "SUCCEEDED" and each.result}
    assert done >= opcodes | {"OBSERVE", "REACH", "GRASP", "CARRY", "RELEASE", "CONFIGURE", "WAIT", "HALT"}


def test_a_carry_that_ends_before_its_cancel_arrives_is_undone_and_tried_again():
    class Late(Honest):
        delays = 0

        def control(self, verb, instruction_id):
            if self.bench.executor.snapshot().held and not self.delays:
                self.delays += 1
                self.sleep(5)
            return super().control(verb, instruction_id)

    report = run_suite(target := Late(robot="ur5e"), clauses=["A.8"])
    assert (failures(report), target.delays) == ([], 1)
    assert [each.verdict for each in report.outcomes if "cancelled carry" in each.case] == ["passed"]
