"""The registered call example.peek: pull a mechanism a little way open, wait, and shut it again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from eisa.compiler.calls import Arguments, Lowerer, Step, move_joint, travel_of
from eisa.isa.parameters import Wait
from eisa.isa.quantities import Duration


class Peeking(Arguments):
    target: str
    amount: Annotated[float, Field(gt=0, le=1)] = 0.3
    seconds: Annotated[float, Field(ge=0, le=30)] = 1


class Peek(Lowerer[Peeking]):
    call_id = "example.peek"
    schema = Peeking
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        if not travel.span:
            raise self.error("target", f"the joint of {travel.entity.id!r} has no range")
        label = f"peek into {travel.entity.id}"
        ajar = travel.near(self.arguments.amount * travel.span)
        shut = travel.near(0)
        for step in move_joint(self, label, travel, ajar, opening=True):
            yield replace(step, name=f"open_{step.name}")  # names must differ within a call
        yield Step("look", label, Wait(duration=Duration(self.arguments.seconds)))
        yield from move_joint(self, label, travel, shut, opening=False)
        yield from self.achieve(label, travel.entity.id, shut)
