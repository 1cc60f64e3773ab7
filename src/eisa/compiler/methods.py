"""The methods by which a call may meet its target. The compiler sees no positions, so refusals choose among them."""

from typing import Literal, NamedTuple

Contact = Literal["handle", "fingertips", "overhang"]
CONTACT_WORDS: dict[tuple[Contact, ...], str] = {
    ("handle",): "taking its handle",
    ("fingertips",): "using the fingertips",
    ("handle", "handle"): "a second grasp",
    ("handle", "fingertips"): "a push to finish",
    ("fingertips", "fingertips"): "a second push",
    ("fingertips", "overhang"): "sliding it to an edge",
}


class Method(NamedTuple):
    """How the hand meets a mechanism on each leg of its way, and whether its latches are freed first."""

    legs: tuple[Contact, ...]
    unlatches: bool = False

    def __str__(self) -> str:
        return "unlatching it and " * self.unlatches + CONTACT_WORDS[self.legs]
