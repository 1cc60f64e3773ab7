"""A repeated submission gives the first one's handle, and a changed one is a conflict."""

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Arm
from eisa.conformance.verdicts import described, require, require_success
from eisa.conformance.wire import Wire, q, wait


def _identities(receipt: Wire) -> list[tuple[str, str, str]]:
    require(not receipt.get("error"), f"a valid submission was refused with {described(receipt)}")
    return [(each["instruction_id"], each["plan_id"], each["content_digest"]) for each in receipt["handles"]]


@case("A.5")
def _a_repeat_in_flight_gives_the_same_handle(probe: Probe) -> None:
    instruction = probe.alone(wait(0.3))
    first = _identities(probe.submit(instruction))
    reordered = dict(reversed(instruction.items()))
    require(_identities(probe.submit(reordered)) == first, "the second handle differs from the first")
    require_success(probe.result(instruction))


@case("A.5")
def _a_repeat_after_the_end_moves_nothing(probe: Probe) -> None:
    arm = Arm(probe)
    plan = probe.plan(motion := arm.reach(arm.away))
    first = _identities(probe.submit(plan))
    require_success(result := probe.result(motion))
    arm.go_home()
    again = probe.submit(plan)
    arm.require_still("after a repeated submission")
    arm.require_at(arm.home)
    require(_identities(again) == first, "the second handle differs from the first")
    require(again["handles"][0].get("result") == result, "the second handle lacks the first one's result")


@case("A.5")
def _a_repeat_does_not_revive_what_was_cancelled(probe: Probe) -> None:
    instruction = probe.alone(wait(probe.longest["value"] / 2))
    probe.submit(instruction)
    probe.end_all()
    states = [each["state"] for each in probe.submit(instruction).get("handles", ())]
    require(states == ["CANCELLED"], f"the repeat of a cancelled instruction is {states}")


@case("A.5", {"alone": True, "in another plan": False})
def _other_content_under_one_id_is_a_conflict(probe: Probe, variant: bool) -> None:
    first = wait(0.2)
    second = first | {"parameters": {"duration": q(0.3, "s")}}
    work = probe.alone(first) if variant else probe.plan(first)
    digest = _identities(probe.submit(work))[0][2]
    receipt = probe.submit(work | second if variant else probe.plan(second))
    code = described(receipt)
    require(code.startswith("INVALID.IDEMPOTENCY_CONFLICT"), f"expected INVALID.IDEMPOTENCY_CONFLICT, but got {code}")
    require_success(probe.result(first))
    handle = probe.target.inspect(first["instruction_id"])
    require(handle["content_digest"] == digest, "the conflict replaced the original")
