"""Cancel, pause and HALT on a moving arm, whose stillness the world query must confirm."""

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Arm
from eisa.conformance.verdicts import Skip, require, require_error, require_success
from eisa.conformance.wire import Wire, node

# No emergency stop, since that may latch until an operator comes.
HALTS = {
    "the robot": ("robot", "controlled"),
    "the robot, protectively": ("robot", "protective"),
    "a resource": ("resources", "controlled"),
    "a plan": ("plan", "controlled"),
    "an instruction": ("instruction", "controlled"),
}


@case("A.8")
def _a_cancel_is_confirmed_only_after_the_stop(probe: Probe) -> None:
    arm = Arm(probe)
    motion = arm.interrupt(lambda it: probe.control("cancel", it))
    probe.await_state(motion)
    arm.require_still("after the cancellation was confirmed")
    require_error(probe.result(motion), "CANCELLED")


@case("A.8")
def _a_paused_motion_stands_still_and_then_resumes(probe: Probe) -> None:
    arm = Arm(probe)
    motion = arm.interrupt(lambda it: probe.control("pause", it))
    require((state := probe.await_state(motion, "PAUSED")) == "PAUSED", f"a pause left it {state}")
    arm.require_still("while it was paused")
    require((state := probe.state(motion)) == "PAUSED", f"it became {state} without being resumed")
    probe.control("resume", motion)
    require_success(probe.result(motion))
    arm.require_at(arm.away)


@case("A.8")
def _a_cancel_outweighs_a_pause_and_a_resume_around_it(probe: Probe) -> None:
    arm = Arm(probe)
    motion = arm.interrupt(lambda it: [probe.control(verb, it) for verb in ("pause", "cancel", "resume")])
    require_error(probe.result(motion), "CANCELLED")
    arm.require_still("after the cancellation was confirmed")


@case("A.6", HALTS)
def _halt_stops(probe: Probe, variant: tuple[str, str]) -> None:
    probe.needs("operations", "HALT")
    (scope, mode) = variant
    arm = Arm(probe)
    halts = []
    choices = probe.profile["operations"]["HALT"].get("choices", {})
    for key, value in (("scope", scope), ("stop_mode", mode)):
        if value not in choices.get(key, [value]):
            raise Skip(f"HALT lacks the {key} {value}")

    def halt(motion: Wire) -> None:
        named = {
            "resources": {"resources": [arm.id]},
            "plan": {"target": motion["plan_id"]},
            "instruction": {"target": motion["instruction_id"]},
        }
        halts.append(node("HALT", {"scope": scope, "stop_mode": mode, **named.get(scope, {})}))
        probe.start(halts[-1])

    motion = arm.interrupt(halt)
    require_success(probe.result(halts[-1]))
    arm.require_still("after HALT succeeded")
    require((state := probe.state(motion)) not in ("RUNNING", "SUCCEEDED"), f"the halted motion is {state}")
