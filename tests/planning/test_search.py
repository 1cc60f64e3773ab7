"""The search, on mock stages with no robot."""

from dataclasses import dataclass, field, replace
from itertools import count

import pytest

from eisa.isa.errors import Code, Failure
from eisa.planning.search import BUDGET, NoSolution, search
from eisa.planning.stage import ARM, BASE, Choice, Fallback, Rejection, Solution, Stage

GRASP = Choice("grasp", "hand")
POSTURE = Choice("posture", "hand")
SPOT = Choice("placement", "cup")


@pytest.fixture(autouse=True)
def no_robot_to_pose(monkeypatch):
    monkeypatch.setattr("eisa.planning.search.with_pose", lambda failure, *_: failure)


@dataclass(frozen=True)
class Chosen:
    """Stands in for a group's state: the value of each choice so far."""

    values: dict = field(default_factory=dict)
    cache: dict = field(default_factory=dict)
    loads = ()
    grasp_targets = ("hand",)
    carried = frozenset()

    @property
    def state(self):
        return self


class Choose(Stage):
    """Yields each value in turn. `tried` has those that the search asked for, and `causes` why it came back."""

    def __init__(self, choice, values, transit=None, needs=()):
        self.choice, self.values, self.transit, self.needs = choice, values, transit, set(needs)
        self.tried, self.causes = [], []

    def solutions(self, group):
        for value in self.values:
            self.tried.append(value)
            after = replace(group, values={**group.values, self.choice: value})
            transit = self.transit and (lambda value=value: self.transit(value))
            self.causes.append((yield Solution(after, transit=transit, choices=(self.choice,), sample=value)))

    def depends(self, group):
        return self.needs


class Require(Stage):
    """Has a solution only if a test of the named choices passes."""

    def __init__(self, test, *choices, code=Code.OUT_OF_REACH, **details):
        self.test, self.choices, self.code, self.details = test, choices, code, details

    def solutions(self, group):
        if not self.test(*(group.values[choice] for choice in self.choices)):
            raise Failure(self.code, f"not with {list(group.values.values())}", **self.details)
        yield Solution(group)

    def depends(self, group):
        return set(self.choices)


class Prefer(Stage):
    """Works with any grasp, at a penalty."""

    def __init__(self, penalties, cost=0):
        self.penalties, self.cost = penalties, cost

    def solutions(self, group):
        yield Fallback(self.penalties(group.values[GRASP]), self.cost)
        yield Solution(group)

    def depends(self, group):
        return {GRASP}


def chosen(*stages, **options):
    return list(search(stages, Chosen(), **options)[-1][-1].after.values.values())


def refusal(*stages):
    with pytest.raises(NoSolution) as caught:
        search(stages, Chosen())
    return caught.value


def test_the_best_of_each_is_taken_and_no_more_are_sampled():
    grasps, spots = Choose(GRASP, count()), Choose(SPOT, "ab")
    assert chosen(grasps, spots) == [0, "a"]
    assert (grasps.tried, spots.tried) == ([0], ["a"])


def test_a_late_rejection_undoes_the_grasp_and_says_why():
    grasps = Choose(GRASP, range(5))
    assert chosen(grasps, Require(lambda grasp: grasp == 2, GRASP)) == [2]
    assert [cause.failure.error.message for cause in grasps.causes] == ["not with [0]", "not with [1]"]


def test_choices_that_cannot_help_are_jumped_over():
    spots = Choose(SPOT, "abcdef")
    assert chosen(Choose(GRASP, range(3)), spots, Require(lambda grasp: grasp == 2, GRASP)) == [2, "a"]
    assert spots.tried == ["a", "a", "a"]


def test_a_rejection_that_depends_on_two_choices_exhausts_the_later_first():
    postures = Choose(POSTURE, "ab")
    test = Require(lambda grasp, posture: (grasp, posture) == (1, "b"), GRASP, POSTURE)
    assert chosen(Choose(GRASP, range(2)), postures, test) == [1, "b"]
    assert postures.tried == ["a", "b", "a", "b"]


def test_what_no_grasp_can_mend_goes_back_to_the_arm():
    grasps = Choose(GRASP, range(9))
    heavy = Require(lambda arm, grasp: arm == "strong", ARM, GRASP, code=Code.TOO_HEAVY)
    assert chosen(Choose(ARM, ["weak", "strong"]), grasps, heavy) == ["strong", 0]
    assert grasps.tried == [0, 0]


def test_a_thing_in_the_way_is_put_elsewhere_by_the_step_that_put_it_there():
    class Blocked(Require):
        def depends(self, group):
            return set()

    assert chosen(Choose(SPOT, "abc"), Blocked(lambda spot: spot == "c", SPOT, pair=["hand", "cup"])) == ["c"]


def test_the_refusal_is_the_rejection_that_got_furthest():
    early = Require(lambda grasp: grasp == 1, GRASP)
    late = Require(lambda grasp: False, GRASP, code=Code.GOAL_IN_COLLISION, pair=["hand", "wall"])
    failure = refusal(Choose(GRASP, range(3)), early, late)
    assert (failure.index, failure.error.code, failure.error.message) == (2, Code.GOAL_IN_COLLISION, "not with [1]")
    assert (failure.error.details["blocker"], failure.error.details["gave_up"]) == ("wall", False)


def test_an_endless_sampler_is_ended_by_the_count_and_the_refusal_says_so():
    grasps = Choose(GRASP, count())
    failure = refusal(grasps, Require(lambda grasp: False, GRASP))
    assert len(grasps.tried) == BUDGET
    assert failure.error.details["gave_up"] and "gave up with candidates left" in failure.error.message


def test_a_stage_that_has_had_its_share_gives_way_to_an_earlier_choice():
    grasps = Choose(GRASP, range(99), needs=[BASE])
    grasps.patience = 10
    assert chosen(Choose(BASE, "ab"), grasps, Require(lambda base, grasp: base == "b", BASE, GRASP)) == ["b", 0]
    assert grasps.tried == [*range(10), 0]


def test_paths_are_planned_last_and_only_for_what_works():
    planned = []
    grasps = Choose(GRASP, range(5), transit=lambda grasp: planned.append(grasp) or ["path"])
    (first,), _ = search([grasps, Require(lambda grasp: grasp == 3, GRASP)], Chosen())
    assert (planned, first.segments, first.transit) == ([3], ("path",), None)


def test_a_solution_with_no_path_is_replaced():
    def transit(grasp):
        if not grasp:
            raise Failure(Code.SEARCH_EXHAUSTED, "no path")
        return []

    grasps = Choose(GRASP, range(5), transit)
    grasps.max_path_failures = 2
    assert chosen(grasps, Choose(SPOT, "ab")) == [1, "a"]


def test_a_finished_step_that_is_chosen_anew_gets_its_path_planned_anew():
    def transit(spot):
        if spot == "b":
            raise Failure(Code.SEARCH_EXHAUSTED, "no path")
        return []

    spots = Choose(SPOT, "abc", transit)
    spots.max_path_failures = 2
    (first,), _ = search([spots, Require(lambda spot: spot != "a", SPOT)], Chosen(), commits=[1])
    assert (first.sample, first.transit) == ("c", None)


def test_rejections_that_cost_nothing_are_counted_too():
    class Endless(Stage):
        def solutions(self, group):
            while True:
                yield Rejection(Failure(Code.NO_GRASP, "no"), cost=0)

    assert refusal(Endless()).error.details["gave_up"]


def test_only_the_paths_that_were_asked_for_are_planned():
    planned = []
    stages = [Choose(choice, [choice.kind], lambda kind: planned.append(kind) or []) for choice in (GRASP, SPOT)]
    chosen(*stages, connected=1)
    assert planned == ["grasp"]


@pytest.mark.parametrize(("penalties", "best"), [([2, 1, 0, 0], 2), ([2, 1, 3], 1), ([1, 1], 0)])
def test_a_second_best_branch_is_resumed_only_if_none_is_better(penalties, best):
    assert chosen(Choose(GRASP, range(len(penalties))), Prefer(penalties.__getitem__)) == [best]


def test_the_search_for_a_better_branch_is_bounded():
    grasps = Choose(GRASP, count())
    grasps.patience = 100
    assert chosen(grasps, Prefer(lambda grasp: 1, cost=20)) == [0]
    assert len(grasps.tried) == 5


def test_sub_stages_run_next_and_are_listed_with_their_stage():
    class Compound(Stage):
        def solutions(self, group):
            yield Solution(group, then=(Choose(GRASP, range(3)), Choose(POSTURE, "ab")))

    first, second = search([Compound(), Require(lambda grasp: grasp == 1, GRASP)], Chosen())
    assert ([solution.sample for solution in first], len(second)) == ([None, 1, "a"], 1)


def test_a_typed_rejection_may_overrule_its_stage():
    class Hopeless(Require):
        def solutions(self, group):
            yield Rejection(Failure(Code.NO_FREE_SPOT, "whatever the grasp"), depends=frozenset())

    grasps = Choose(GRASP, range(9))
    assert refusal(grasps, Hopeless(None, GRASP)).error.code == Code.NO_FREE_SPOT
    assert grasps.tried == [0]


def test_a_long_task_needs_no_recursion():
    assert len(search([Choose(GRASP, [0]) for _ in range(5000)], Chosen())) == 5000
