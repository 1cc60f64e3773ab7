"""Several samplers of one kind."""

import pytest

from eisa.isa.errors import Code, Failure
from eisa.planning.samplers.protocols import in_turn


def empty(why):
    def sampler():
        raise Failure(Code.NO_GRASP, why)

    return sampler


def test_one_that_finds_nothing_gives_way_to_the_next():
    assert list(in_turn([empty("too wide"), lambda: iter("ab"), empty("no handle"), lambda: iter("c")])) == list("abc")


def test_if_none_finds_anything_the_first_says_why():
    with pytest.raises(Failure, match="too wide"):
        list(in_turn([empty("too wide"), empty("no handle")]))
