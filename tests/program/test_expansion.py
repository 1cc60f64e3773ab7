from hypothesis import given, settings
from hypothesis import strategies as st

from eisa.program import load_program
from tests.program.phrases import move, parallel, pick, program, repeat, segment, sequence, spots


def test_segments_have_stable_indices_names_and_ids():
    loaded = load_program(program(pick("a"), repeat(2, repeat(1, segment(move("b", on="c"), "shift")))))
    inner = "demo:segment:$.program.items[1].body.body@$.program.items[1][{}]@$.program.items[1].body[0]"
    assert [(each.index, each.name, each.id, [call.index for call in each.calls]) for each in loaded.segments] == [
        (0, "invoke:pick", "demo:implicit:$.program.items[0]", [0]),
        (1, "shift", inner.format(0), [1, 2]),
        (2, "shift", inner.format(1), [3, 4]),
    ]


def test_a_target_cycles_with_the_innermost_repeat():
    step = move("a", at="spot")
    loaded = load_program(program(step, repeat(2, sequence(repeat(3, step), step)), spot=spots(1, 2)))
    assert [loaded.pose("spot", call.iteration).position[0] for call in loaded.calls[1::2]] == [
        1,
        1,
        2,
        1,
        1,
        1,
        2,
        1,
        2,
    ]


def test_parallel_calls_are_numbered_branch_by_branch():
    (both,) = load_program(program(segment(parallel(move("a", on="x"), repeat(2, pick("b")))))).segments
    assert both.barrier.timeout_steps == 1000
    assert [(call.index, call.branch) for call in both.calls] == [(0, 0), (1, 0), (2, 1), (3, 1)]


# Each tree comes with the objects that it picks, in order.
trees = st.recursive(
    st.sampled_from("abc").map(lambda name: (pick(name), [name])),
    lambda inner: (
        st.tuples(st.integers(1, 3), inner).map(lambda pair: (repeat(pair[0], pair[1][0]), pair[0] * pair[1][1]))
        | st.lists(inner, min_size=1, max_size=3).map(
            lambda parts: (sequence(*(node for node, _ in parts)), [name for _, names in parts for name in names])
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(trees)
def test_any_tree_unrolls_in_order_with_unique_ids(tree):
    node, names = tree
    loaded = load_program(program(node))
    assert [(call.index, call.cfg.object) for call in loaded.calls] == list(enumerate(names))
    assert len({each.id for each in loaded.segments}) == len(names)
